"""Thermal dynamics whose moves keep a problem's constraints."""
