"""From a locale to a language, with its profile if a plugin offers one."""

import attrs

from mt_eval_harness._engine.session import Session
from mt_eval_harness.language import Language, iso_language, language_code, script_subtag


def find_language(session: Session, locale: str | None, script: str | None) -> Language | None:
    """In the script that the locale names, or else in `script`, which is the corpus's."""
    if not locale:
        return None
    code = language_code(locale)
    language = _profile(session, code) or iso_language(code) or Language(code=code, name=locale)
    return attrs.evolve(language, script=script_subtag(locale) or script or language.script)


def _profile(session: Session, code: str) -> Language | None:
    for name in session.registry.names("languages"):
        if language_code(name) == code:
            offer = session.registry.get("languages", name).factory
            profile: Language = (
                session.once(("language", name), offer) if callable(offer) else offer
            )
            return profile
    return None
