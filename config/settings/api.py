"""The API sets its own policies. These only point drf-spectacular's command and deploy check at it."""

REST_FRAMEWORK = {"DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema"}
SPECTACULAR_SETTINGS = {"DEFAULT_GENERATOR_CLASS": "competitions.api.schema.Generator"}
