"""LTI 1.3 Advantage: registration, launches, the roster and grades. `tool.Tool` puts the parts together."""
