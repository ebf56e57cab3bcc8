"""How older Java ordinarily says what a newer API does."""

# By API: what to write from where its use begins, in place of the name and its opening bracket.
_OLDER_WAYS = {
    "java.util.List.of": "Arrays.asList(",
    "java.util.List.copyOf": "new ArrayList<>(",
    "java.util.Set.copyOf": "new HashSet<>(",
    "java.util.Map.copyOf": "new HashMap<>(",
    "java.util.List.getFirst": "get(0)",
    "java.util.Optional.orElseThrow": "get()",
    "java.util.stream.Stream.toList": "collect(Collectors.toList())",
    "java.lang.String.strip": "trim()",
    "java.lang.String.isBlank": "trim().isEmpty()",
    "java.nio.file.Path.of": "Paths.get(",
}


def older_way(api: str) -> str | None:
    """The beginning of it. A model writes the arguments."""
    return _OLDER_WAYS.get(api)
