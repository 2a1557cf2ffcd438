def breadcrumb(url: str) -> str:
    return " > ".join(step.capitalize() for step in url.split("/") if step)
