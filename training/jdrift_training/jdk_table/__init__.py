"""Generates the table of JDK APIs: python -m jdrift_training.jdk_table JDK_HOME"""
