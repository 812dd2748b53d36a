"""Shorthand for tests of inference."""


def producers(graph, slug, name):
    return [link.producer for link in graph.links_into(slug, name)]


def resolution(graph, slug, name):
    return next(each.resolution for each in graph.preconditions[slug].required if each.name == name)


def described(name, tool_description="", /, **inputs):
    """A tool whose inputs are all required. Each is a description, or a whole schema."""
    properties = {
        key: {"type": "string", "description": value} if isinstance(value, str) else value
        for key, value in inputs.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(inputs)}
    return {"name": name, "description": tool_description, "inputSchema": schema}


def record(*names, **members):
    properties = {**{name: {"type": "string"} for name in names}, **members}
    return {"type": "object", "properties": properties}


def array(items):
    return {"type": "array", "items": items}


def returning(tool, schema):
    return {**tool, "outputSchema": schema}
