"""The odds of each kind of option, and what each fact multiplies them by."""

ODDS: dict[str, dict[str, float]] = {
    "file_header.package": {"odds": 20},
    "file_header.type": {"odds": 0.05, "habit": 20, "is_class": 3, "lacks_package": 0.05},
}
