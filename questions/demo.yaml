name: demo
about: "The questions are model-written and ask about the docstrings of Python's standard library, which are the Python Software Foundation's."
groups:
  files:
    - id: "home-unknown"
      question: "What happens with expanduser when it can't work out the home directory?"
      answer: ["do nothing"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.expanduser"]
    - id: "lexists"
      question: "How does lexists differ from exists?"
      answer: ["broken symbolic links"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.lexists"]
    - id: "splitext"
      question: "Where does splitext cut a name like archive.tar.gz?"
      answer: ["last dot"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.splitext"]
    - id: "commonpath"
      question: "What do I get back from os.path.commonpath?"
      answer: ["longest common sub-path"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.commonpath"]
    - id: "copy2-metadata"
      question: "Which helper does shutil.copy2 use to carry over metadata?"
      answer: ["copystat"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.copy2"]
    - id: "disk-usage"
      question: "What kind of object comes back when I check free disk space?"
      answer: ["named tuple"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.disk_usage"]
    - id: "archive-formats"
      question: "Which format name makes an xz-compressed tarball in make_archive?"
      answer: ["xztar"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.make_archive"]
    - id: "terminal-size"
      question: "Which environment variables override the detected terminal size?"
      answer: ["COLUMNS and LINES"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.get_terminal_size"]
    - id: "path-stem"
      question: "what is the stem of a pathlib path"
      answer: ["minus its last suffix"]
      urls: ["https://docs.python.org/3/library/pathlib.html#pathlib.PurePath.stem"]
    - id: "mkdtemp-cleanup"
      question: "Who has to clean up a temp folder made with mkdtemp?"
      answer: ["caller is responsible"]
      urls: ["https://docs.python.org/3/library/tempfile.html#tempfile.mkdtemp"]
    - id: "shallow-compare"
      question: "What does a shallow file comparison look at?"
      answer: ["stat signatures"]
      urls: ["https://docs.python.org/3/library/filecmp.html#filecmp.cmp"]
    - id: "testzip"
      question: "How does testzip tell that an archive is corrupt?"
      answer: ["CRC"]
      urls: ["https://docs.python.org/3/library/zipfile.html#zipfile.ZipFile.testzip"]
  text:
    - id: "dedent"
      question: "What does textwrap.dedent strip from each line?"
      answer: ["common leading whitespace"]
      urls: ["https://docs.python.org/3/library/textwrap.html#textwrap.dedent"]
    - id: "shorten"
      question: "What gets added at the end when textwrap truncates a string that is too long?"
      answer: ["placeholder"]
      urls: ["https://docs.python.org/3/library/textwrap.html#textwrap.shorten"]
    - id: "close-matches"
      question: "Which class does get_close_matches use under the hood?"
      answer: ["SequenceMatcher"]
      urls: ["https://docs.python.org/3/library/difflib.html#difflib.get_close_matches"]
    - id: "unescape"
      question: "Whose rules does html.unescape follow for invalid entities?"
      answer: ["HTML 5 standard"]
      urls: ["https://docs.python.org/3/library/html.html#html.unescape"]
    - id: "fnmatch-translate"
      question: "What does fnmatch.translate turn a wildcard into?"
      answer: ["regular expression"]
      urls: ["https://docs.python.org/3/library/fnmatch.html#fnmatch.translate"]
    - id: "quote-plus"
      question: "When do I need quote_plus instead of quote?"
      answer: ["HTML form values"]
      urls: ["https://docs.python.org/3/library/urllib.parse.html#urllib.parse.quote_plus"]
    - id: "casefold"
      question: "What is str.casefold good for?"
      answer: ["caseless comparisons"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.casefold"]
    - id: "expandtabs"
      question: "How wide is a tab by default when expanding tabs to spaces?"
      answer: ["8 characters"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.expandtabs"]
    - id: "zfill"
      question: "Which side of a string does zfill pad?"
      answer: ["on the left"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.zfill"]
    - id: "findall-overlap"
      question: "Can the matches from re.findall overlap?"
      answer: ["non-overlapping"]
      urls: ["https://docs.python.org/3/library/re.html#re.findall"]
    - id: "json-nan"
      question: "Which option makes json.dumps reject out of range floats such as infinity?"
      answer: ["allow_nan"]
      urls: ["https://docs.python.org/3/library/json.html#json.dumps"]
    - id: "capwords"
      question: "What does string.capwords do with runs of whitespace?"
      answer: ["single space"]
      urls: ["https://docs.python.org/3/library/string.html#string.capwords"]
  collections:
    - id: "lru-unbounded"
      question: "What happens if I pass maxsize=None to lru_cache?"
      answer: ["grow without bound"]
      urls: ["https://docs.python.org/3/library/functools.html#functools.lru_cache"]
    - id: "lru-stats"
      question: "How can I see the hits and misses of a memoized function?"
      answer: ["cache_info"]
      urls: ["https://docs.python.org/3/library/functools.html#functools.lru_cache"]
    - id: "total-ordering"
      question: "What does the total_ordering decorator do to a class?"
      answer: ["missing ordering methods"]
      urls: ["https://docs.python.org/3/library/functools.html#functools.total_ordering"]
    - id: "singledispatch"
      question: "What does singledispatch look at to pick an implementation?"
      answer: ["type of its first argument"]
      urls: ["https://docs.python.org/3/library/functools.html#functools.singledispatch"]
    - id: "chainmap"
      question: "Why would I use a ChainMap rather than merging dicts?"
      answer: ["updateable view"]
      urls: ["https://docs.python.org/3/library/collections.html#collections.ChainMap"]
    - id: "counter-names"
      question: "What are other names for the data structure that Counter implements?"
      answer: ["multiset"]
      urls: ["https://docs.python.org/3/library/collections.html#collections.Counter"]
    - id: "zip-longest"
      question: "When zipping lists of different lengths, which argument pads the shorter ones?"
      answer: ["fillvalue"]
      urls: ["https://docs.python.org/3/library/itertools.html#itertools.zip_longest"]
    - id: "heapreplace"
      question: "Why use heapreplace instead of a pop followed by a push?"
      answer: ["more efficient"]
      urls: ["https://docs.python.org/3/library/heapq.html#heapq.heapreplace"]
    - id: "popitem-order"
      question: "In what order does dict.popitem hand back entries?"
      answer: ["LIFO"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#dict.popitem"]
    - id: "dataclass-replace"
      question: "For which dataclasses is replace especially handy?"
      answer: ["frozen classes"]
      urls: ["https://docs.python.org/3/library/dataclasses.html#dataclasses.replace"]
    - id: "sort-stable"
      question: "Does list.sort keep equal elements in their original order?"
      answer: ["stable"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#list.sort"]
    - id: "namedtuple-dict"
      question: "How do I convert a namedtuple to a dictionary?"
      answer: ["_asdict"]
      urls: ["https://docs.python.org/3/library/collections.html#collections.namedtuple"]
  numbers:
    - id: "median-low"
      question: "With an even number of values, which one does median_low pick?"
      answer: ["smaller of the two"]
      urls: ["https://docs.python.org/3/library/statistics.html#statistics.median_low"]
    - id: "quantiles"
      question: "What does statistics.quantiles divide the data into by default?"
      answer: ["quartiles"]
      urls: ["https://docs.python.org/3/library/statistics.html#statistics.quantiles"]
    - id: "harmonic-mean"
      question: "How is the harmonic mean defined?"
      answer: ["reciprocal of the arithmetic mean"]
      urls: ["https://docs.python.org/3/library/statistics.html#statistics.harmonic_mean"]
    - id: "limit-denominator"
      question: "What's the best approximation of pi with limit_denominator(100)?"
      answer: ["311, 99"]
      urls: ["https://docs.python.org/3/library/fractions.html#fractions.Fraction.limit_denominator"]
    - id: "comb"
      question: "What is the number of ways to choose k items from n also called?"
      answer: ["binomial coefficient"]
      urls: ["https://docs.python.org/3/library/math.html#math.comb"]
    - id: "dist"
      question: "What sort of distance does math.dist compute?"
      answer: ["Euclidean"]
      urls: ["https://docs.python.org/3/library/math.html#math.dist"]
    - id: "random-generator"
      question: "Which algorithm is behind Python's random numbers?"
      answer: ["Mersenne Twister"]
      urls: ["https://docs.python.org/3/library/random.html"]
    - id: "uuid5"
      question: "Which hash function is a version 5 UUID based on?"
      answer: ["SHA-1"]
      urls: ["https://docs.python.org/3/library/uuid.html#uuid.uuid5"]
    - id: "token-urlsafe"
      question: "How is a token from secrets.token_urlsafe encoded?"
      answer: ["Base64"]
      urls: ["https://docs.python.org/3/library/secrets.html#secrets.token_urlsafe"]
    - id: "monotonic"
      question: "What does the monotonic clock guarantee?"
      answer: ["cannot go backward"]
      urls: ["https://docs.python.org/3/library/time.html#time.monotonic"]
    - id: "process-time"
      question: "What is counted in time.process_time?"
      answer: ["kernel and user-space"]
      urls: ["https://docs.python.org/3/library/time.html#time.process_time"]
    - id: "autorange"
      question: "How long does timeit keep looping when it picks the loop count itself?"
      answer: ["0.2 second", "0.2 seconds", "time >= 0.2"]
      urls: ["https://docs.python.org/3/library/timeit.html#timeit.Timer.autorange"]
  runtime:
    - id: "run-result"
      question: "What type does subprocess.run return?"
      answer: ["CompletedProcess"]
      urls: ["https://docs.python.org/3/library/subprocess.html#subprocess.run"]
    - id: "check-call"
      question: "Which exception is raised when a command run with check_call exits non-zero?"
      answer: ["CalledProcessError"]
      urls: ["https://docs.python.org/3/library/subprocess.html#subprocess.check_call"]
    - id: "run-timeout"
      question: "What is thrown if a child process takes too long in subprocess.run?"
      answer: ["TimeoutExpired"]
      urls: ["https://docs.python.org/3/library/subprocess.html#subprocess.run"]
    - id: "barrier"
      question: "What is a threading Barrier useful for?"
      answer: ["fixed number of threads"]
      urls: ["https://docs.python.org/3/library/threading.html#threading.Barrier"]
    - id: "queue-join"
      question: "What must workers call so that Queue.join stops blocking?"
      answer: ["task_done"]
      urls: ["https://docs.python.org/3/library/queue.html#queue.Queue.join"]
    - id: "getuser"
      question: "Where does getuser look if the login name isn't in the environment?"
      answer: ["password database"]
      urls: ["https://docs.python.org/3/library/getpass.html#getpass.getuser"]
    - id: "suppress"
      question: "Where does my code carry on after contextlib.suppress swallows an error?"
      answer: ["next statement"]
      urls: ["https://docs.python.org/3/library/contextlib.html#contextlib.suppress"]
    - id: "recursion-limit"
      question: "Why does Python cap recursion depth?"
      answer: ["overflow of the C stack"]
      urls: ["https://docs.python.org/3/library/sys.html#sys.setrecursionlimit"]
    - id: "intern"
      question: "What is the point of interning a string?"
      answer: ["speed up dictionary lookups"]
      urls: ["https://docs.python.org/3/library/sys.html#sys.intern"]
    - id: "basicconfig"
      question: "Why does calling logging.basicConfig a second time have no effect?"
      answer: ["already has handlers"]
      urls: ["https://docs.python.org/3/library/logging.html#logging.basicConfig"]
    - id: "to-thread"
      question: "What is propagated to the worker thread by asyncio.to_thread?"
      answer: ["contextvars"]
      urls: ["https://docs.python.org/3/library/asyncio.html#asyncio.to_thread"]
    - id: "compare-digest"
      question: "Why should I compare signatures with compare_digest and not ==?"
      answer: ["timing analysis"]
      urls: ["https://docs.python.org/3/library/secrets.html#secrets.compare_digest"]
