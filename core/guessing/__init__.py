"""From typed tables to a proposed Spec, or one Question. A guess needs strong evidence."""

from .words import evident_direction

__all__ = ["evident_direction"]
