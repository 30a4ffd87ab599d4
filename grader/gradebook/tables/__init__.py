"""Each module here adds one feature's tables to `schema.metadata`."""

from importlib import import_module
from pkgutil import iter_modules

from sqlalchemy import MetaData

from grader.gradebook.schema import metadata


def all_tables() -> MetaData:
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return metadata
