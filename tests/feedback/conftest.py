from tests.engine.conftest import course, grade, shop  # noqa: F401
