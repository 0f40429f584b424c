"""askbench. Its public interface is the command line, the files and `import askbench`; these are internal."""

__version__ = "0.2.0"
