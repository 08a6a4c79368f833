"""From typed tables to a proposed Spec, or one Question. A guess needs strong evidence."""

from .words import direction_of, evident_direction

__all__ = ["direction_of", "evident_direction"]
