"""Holds reports to the published schema, with no field that it leaves out."""

import json
import sys
from pathlib import Path

import jsonschema


def close(schema):
    if isinstance(schema, dict) and "properties" in schema:
        schema["additionalProperties"] = False
    children = schema.values() if isinstance(schema, dict) else schema
    for child in list(children):
        if isinstance(child, dict | list):
            close(child)


schema = json.loads((Path(__file__).parents[3] / "docs/report.schema.json").read_text())
jsonschema.Draft202012Validator.check_schema(schema)
close(schema)
assert sys.argv[1:]
for path in sys.argv[1:]:
    jsonschema.validate(json.loads(Path(path).read_text()), schema)
