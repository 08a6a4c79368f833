"""The most that a link may hold of anything. A reader trusts nothing, so every field has a bound."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

Number = Annotated[float, Meta(ge=-1e200, le=1e200)]
Count = Annotated[int, Meta(ge=0, le=10**18)]
Text = Annotated[str, Meta(max_length=4000)]
Flag = Literal[0, 1]
type Several[Item] = Annotated[list[Item], Meta(max_length=400)]


class Packed(Struct, array_like=True, omit_defaults=True):
    """Written as the list of its fields. Fields past the known ones are passed over."""

    def fields(self, **changes: Any) -> dict[str, Any]:
        return structs.asdict(self) | changes
