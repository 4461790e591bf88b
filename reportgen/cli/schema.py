"""JSON Schemas, for editors and scripts."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from reportgen.config import Config
from reportgen.results.document import Results

DIALECT = {"$schema": GenerateJsonSchema.schema_dialect}


class _PublicOnly(GenerateJsonSchema):
    def model_fields_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_fields_schema(schema)
        if "detail" in described["properties"]:
            described["properties"]["detail"] = {"description": "Private; it may change in any release."}
        return described

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        # A later release may add keys, and scripts must not reject them.
        return {
            key: part for key, part in super().model_schema(schema).items() if key != "additionalProperties"
        }


def config_schema() -> dict[str, Any]:
    return DIALECT | Config.model_json_schema()


def results_schema() -> dict[str, Any]:
    return DIALECT | Results.model_json_schema(schema_generator=_PublicOnly)
