import click


@click.command()
def get() -> None:
    """Get a corpus, or install an analyser."""
    raise click.UsageError("Nothing can be fetched yet.")
