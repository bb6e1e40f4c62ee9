"""The API's OpenAPI 3.1 description, generated from the routes that the daemon serves."""

import inspect
import re
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from wmserver.daemon.routes import JSON, Route
from wmserver.service.messages import Problem

_Json = dict[str, Any]
_Schemas = dict[tuple[Any, JsonSchemaMode], _Json]


def describe(routes: Sequence[Route], version: str) -> _Json:
    shapes: list[tuple[Any, JsonSchemaMode]] = [(Problem, "serialization")]
    shapes += [(route.takes, "validation") for route in routes if route.takes]
    shapes += [(route.gives, "serialization") for route in routes]
    schemas, shared = TypeAdapter.json_schemas(
        [(shape, mode, TypeAdapter(shape)) for shape, mode in shapes],
        ref_template="#/components/schemas/{model}",
    )
    paths: dict[str, _Json] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schemas)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Watermark Lens", "version": version},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route, schemas: _Schemas) -> _Json:
    summary, _, description = inspect.cleandoc(route.handler.__doc__ or "").partition("\n\n")
    places = dict.fromkeys(re.findall(r"{(\w+)}", route.path), "path") | dict.fromkeys(route.query, "query")
    success = {route.gives_type: {"schema": schemas[route.gives, "serialization"]}}
    problem = {JSON: {"schema": schemas[Problem, "serialization"]}}
    operation: _Json = {
        "operationId": route.handler.__name__,
        "summary": summary,
        "description": description,
        "parameters": [
            {"name": name, "in": place, "required": True, "schema": {"type": "string"}}
            for name, place in places.items()
        ],
        "responses": {
            "200": {"description": "Done.", "content": success},
            "default": {"description": "What went wrong, and what to do.", "content": problem},
        },
    }
    if route.takes:
        body = {route.takes_type: {"schema": schemas[route.takes, "validation"]}}
        operation["requestBody"] = {"required": True, "content": body}
    if route.public:
        operation["security"] = []
    return operation
