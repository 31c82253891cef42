"""The API sets its own policies. This only points drf-spectacular's command and deploy check at it."""

SPECTACULAR_SETTINGS = {"DEFAULT_GENERATOR_CLASS": "competitions.api.schema.Generator"}
