@outputSchema("trail:chararray")  # noqa: F821
def breadcrumb(url):
    if url is None:
        return None
    return " > ".join(step.capitalize() for step in url.split("/") if step)
