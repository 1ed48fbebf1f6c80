// What an app would show. It reads {reader, locale, messages, calls} and prints a text for each call.
const { reader, locale, messages, calls } = JSON.parse(require("fs").readFileSync(0, "utf8"));

const readers = {
  icu() {
    const { IntlMessageFormat } = require("intl-messageformat");
    const b = (parts) => `[${parts.join("")}]`;
    return (key, values) => new IntlMessageFormat(messages[key], locale).format({ b, ...values });
  },
  i18next() {
    const app = require("i18next").createInstance();
    app.init({ lng: locale, resources: { [locale]: { translation: messages } }, showSupportNotice: false });
    return app.t;
  },
  vue() {
    const { createI18n } = require("vue-i18n");
    const { t } = createI18n({ legacy: false, locale, messages: { [locale]: messages } }).global;
    return (key, values) => ("count" in values ? t(key, values.count) : t(key, values));
  },
};

const show = readers[reader]();
console.log(JSON.stringify(calls.map(([key, values]) => show(key, values))));
