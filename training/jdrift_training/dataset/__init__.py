"""The study's datasets: masked methods, split and balanced for each Java version."""
