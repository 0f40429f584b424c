name: demo_visibility
about: "The questions are model-written. Python's pathlib plays the brand, and os.path and shutil its competitors, in a search of the standard library's docstrings."
ours: [docs.python.org/3/library/pathlib.html]
brand_terms: [pathlib]
competitors:
  - {name: os.path, terms: [os.path], domains: [docs.python.org/3/library/os.path.html]}
  - {name: shutil, terms: [shutil], domains: [docs.python.org/3/library/shutil.html]}
groups:
  paths:
    - {id: join, question: "How do I join several path components into one path?"}
    - {id: suffix, question: "How do I change the suffix of a file name?"}
    - {id: absolute, question: "How do I make a path absolute and resolve its symlinks?"}
    - {id: home, question: "How do I get the user's home directory?"}
  files:
    - {id: copy, question: "What is the best way to copy a whole directory tree?"}
    - {id: size, question: "How do I find the size of a file?"}
    - {id: read, question: "What is the quickest way to open a text file, read it and close it?"}
    - {id: move, question: "How do I move a file to another directory?"}
  brand:
    - {id: pure, question: "What is a PurePath in pathlib?"}
    - {id: mkdir, question: "Can pathlib create a new directory?"}
    - {id: glob, question: "How does pathlib find the files that match a pattern?"}
    - {id: windows, question: "Does pathlib work with Windows paths?"}
