"""The age of every public JDK API, from a table that jdrift_training.jdk_table generates."""
