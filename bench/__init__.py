"""askbench. Its public interface is the command line and the files; these modules are internal."""

__version__ = "0.1.0"
