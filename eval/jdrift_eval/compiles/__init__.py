"""`jdrift bench --metric compiles`: the user's javac judges each suggestion."""
