# The demo asks these together with half of demo.yaml.
name: demo_harder
about: "The questions are model-written, in the ways that people type: in their own words, as keywords, and with typos."
groups:
  paraphrased:
    - id: "shutil.move"
      question: "Which shell command is relocating a folder with shutil comparable to?"
      answer: ["mv"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.move"]
    - id: "pathlib.Path.rmdir"
      question: "What has to be true of a folder before pathlib will delete it?"
      answer: ["must be empty"]
      urls: ["https://docs.python.org/3/library/pathlib.html#pathlib.Path.rmdir"]
    - id: "os.path.realpath"
      question: "What gets eliminated when I ask for the canonical location of a file?"
      answer: ["symbolic links"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.realpath"]
    - id: "tempfile.SpooledTemporaryFile"
      question: "When does a spooled scratch buffer move from memory to disk?"
      answer: ["exceeds a certain size"]
      urls: ["https://docs.python.org/3/library/tempfile.html#tempfile.SpooledTemporaryFile"]
    - id: "str.center"
      question: "What is used as filler when I put text in the middle of a fixed width?"
      answer: ["default is a space"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.center"]
    - id: "str.splitlines"
      question: "How do I keep the newline characters when breaking text into lines?"
      answer: ["keepends"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.splitlines"]
    - id: "str.find"
      question: "What do I get if the substring I am looking for isn't there?"
      answer: ["-1 on failure"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.find"]
    - id: "collections.deque.rotate"
      question: "How do I spin a deque the other way round?"
      answer: ["n is negative"]
      urls: ["https://docs.python.org/3/library/collections.html#collections.deque.rotate"]
    - id: "set.discard"
      question: "What happens when I discard something that a set does not contain?"
      answer: ["does not raise an exception"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#set.discard"]
    - id: "math.isclose"
      question: "Which argument sets the relative tolerance when checking that two floats are nearly equal?"
      answer: ["rel_tol"]
      urls: ["https://docs.python.org/3/library/math.html#math.isclose"]
    - id: "int.bit_count"
      question: "What is another name for how many ones an integer has in binary?"
      answer: ["population count"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#int.bit_count"]
    - id: "random.choices"
      question: "Can the same item come up twice in a weighted random pick?"
      answer: ["with replacement"]
      urls: ["https://docs.python.org/3/library/random.html#random.choices"]
    - id: "datetime.date.toordinal"
      question: "Which calendar is used when a date is turned into a day count?"
      answer: ["proleptic Gregorian"]
      urls: ["https://docs.python.org/3/library/datetime.html#datetime.date.toordinal"]
    - id: "sys.getsizeof"
      question: "In what unit does Python report the size an object takes up?"
      answer: ["in bytes"]
      urls: ["https://docs.python.org/3/library/sys.html#sys.getsizeof"]
    - id: "queue.Queue.qsize"
      question: "Can I trust the reported size of a queue?"
      answer: ["not reliable"]
      urls: ["https://docs.python.org/3/library/queue.html#queue.Queue.qsize"]
    - id: "getpass.getpass"
      question: "How is a password kept off the screen while the user types it at a prompt?"
      answer: ["echo turned off"]
      urls: ["https://docs.python.org/3/library/getpass.html#getpass.getpass"]
    - id: "id"
      question: "What does CPython use as the identity of an object?"
      answer: ["memory address"]
      urls: ["https://docs.python.org/3/library/functions.html#id"]
    - id: "concurrent.futures.Future.cancel"
      question: "When is it too late to call off a future?"
      answer: ["already completed"]
      urls: ["https://docs.python.org/3/library/concurrent.futures.html#concurrent.futures.Future.cancel"]
    - id: "graphlib.TopologicalSorter.prepare"
      question: "What is thrown when my dependency graph has a cycle?"
      answer: ["CycleError"]
      urls: ["https://docs.python.org/3/library/graphlib.html#graphlib.TopologicalSorter.prepare"]
    - id: "os.urandom"
      question: "What are the operating system's random bytes good enough for?"
      answer: ["cryptographic use"]
      urls: ["https://docs.python.org/3/library/os.html#os.urandom"]
  keywords:
    - id: "os.path.normpath"
      question: "normalizing paths what gets eliminated"
      answer: ["double slashes"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.normpath"]
    - id: "os.path.expandvars"
      question: "expanding shell variables unknown ones"
      answer: ["left unchanged"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.expandvars"]
    - id: "pathlib.PurePath.as_posix"
      question: "path as posix string separator"
      answer: ["forward"]
      urls: ["https://docs.python.org/3/library/pathlib.html#pathlib.PurePath.as_posix"]
    - id: "shutil.unpack_archive"
      question: "unpacking archives default target directory"
      answer: ["current working directory"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.unpack_archive"]
    - id: "textwrap.indent"
      question: "indenting only selected lines argument"
      answer: ["predicate"]
      urls: ["https://docs.python.org/3/library/textwrap.html#textwrap.indent"]
    - id: "re.fullmatch"
      question: "regex fullmatch no match result"
      answer: ["None if no match"]
      urls: ["https://docs.python.org/3/library/re.html#re.fullmatch"]
    - id: "urllib.parse.urldefrag"
      question: "removing url fragments return type"
      answer: ["tuple"]
      urls: ["https://docs.python.org/3/library/urllib.parse.html#urllib.parse.urldefrag"]
    - id: "csv.Sniffer"
      question: "sniffing csv delimiter returns"
      answer: ["Dialect"]
      urls: ["https://docs.python.org/3/library/csv.html#csv.Sniffer"]
    - id: "unicodedata.normalize"
      question: "unicode normalization valid forms"
      answer: ["NFKC"]
      urls: ["https://docs.python.org/3/library/unicodedata.html#unicodedata.normalize"]
    - id: "collections.OrderedDict.move_to_end"
      question: "ordereddict moving missing element to end exception"
      answer: ["KeyError"]
      urls: ["https://docs.python.org/3/library/collections.html#collections.OrderedDict.move_to_end"]
    - id: "heapq.heapify"
      question: "heapifying list complexity"
      answer: ["O(len(heap)) time"]
      urls: ["https://docs.python.org/3/library/heapq.html#heapq.heapify"]
    - id: "list.pop"
      question: "popping empty list exception"
      answer: ["IndexError"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#list.pop"]
    - id: "statistics.geometric_mean"
      question: "geometric mean empty dataset exception"
      answer: ["StatisticsError"]
      urls: ["https://docs.python.org/3/library/statistics.html#statistics.geometric_mean"]
    - id: "statistics.correlation"
      question: "correlation coefficient which kind"
      answer: ["Pearson's"]
      urls: ["https://docs.python.org/3/library/statistics.html#statistics.correlation"]
    - id: "float.as_integer_ratio"
      question: "float integer ratio infinity exception"
      answer: ["OverflowError"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#float.as_integer_ratio"]
    - id: "secrets.token_hex"
      question: "random token hex digits per byte"
      answer: ["two hex digits"]
      urls: ["https://docs.python.org/3/library/secrets.html#secrets.token_hex"]
    - id: "queue.PriorityQueue"
      question: "priority queue retrieval order"
      answer: ["lowest first"]
      urls: ["https://docs.python.org/3/library/queue.html#queue.PriorityQueue"]
    - id: "asyncio.wait_for"
      question: "asyncio waiting timeout exception raised"
      answer: ["TimeoutError"]
      urls: ["https://docs.python.org/3/library/asyncio.html#asyncio.wait_for"]
    - id: "signal.alarm"
      question: "alarm after seconds which signal"
      answer: ["SIGALRM"]
      urls: ["https://docs.python.org/3/library/signal.html#signal.alarm"]
    - id: "logging.exception"
      question: "logging exceptions severity"
      answer: ["severity 'ERROR'"]
      urls: ["https://docs.python.org/3/library/logging.html#logging.exception"]
  misspelt:
    - id: "os.path.getmtime"
      question: "what does getmtme tell me about a file"
      answer: ["last modification time"]
      urls: ["https://docs.python.org/3/library/os.path.html#os.path.getmtime"]
    - id: "os.cpu_count"
      question: "what does cpucount give if it cant tell"
      answer: ["None if indeterminable"]
      urls: ["https://docs.python.org/3/library/os.html#os.cpu_count"]
    - id: "shutil.copymode"
      question: "what does shutil copymod copy"
      answer: ["mode bits"]
      urls: ["https://docs.python.org/3/library/shutil.html#shutil.copymode"]
    - id: "str.partition"
      question: "what does str.partiton return"
      answer: ["3-tuple"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.partition"]
    - id: "str.removeprefix"
      question: "what does remove prefix return if the prefx isnt there"
      answer: ["copy of the original string"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.removeprefix"]
    - id: "str.isidentifier"
      question: "isidentifer how to check for reserverd words"
      answer: ["iskeyword"]
      urls: ["https://docs.python.org/3/library/stdtypes.html#str.isidentifier"]
    - id: "difflib.unified_diff"
      question: "unifed diff how many contxt lines by default"
      answer: ["defaults to three"]
      urls: ["https://docs.python.org/3/library/difflib.html#difflib.unified_diff"]
    - id: "base64.urlsafe_b64encode"
      question: "url safe b64encod which alphabet"
      answer: ["filesystem-safe"]
      urls: ["https://docs.python.org/3/library/base64.html#base64.urlsafe_b64encode"]
    - id: "collections.defaultdict"
      question: "when is the factory of a defualtdict called"
      answer: ["key is not present"]
      urls: ["https://docs.python.org/3/library/collections.html#collections.defaultdict"]
    - id: "heapq.nlargest"
      question: "what is nlargst equivelant to"
      answer: ["sorted"]
      urls: ["https://docs.python.org/3/library/heapq.html#heapq.nlargest"]
    - id: "bisect.insort_left"
      question: "where does insortleft put a duplicate"
      answer: ["left of the leftmost"]
      urls: ["https://docs.python.org/3/library/bisect.html#bisect.insort_left"]
    - id: "functools.wraps"
      question: "what does functools wrap aply to the wraper"
      answer: ["update_wrapper"]
      urls: ["https://docs.python.org/3/library/functools.html#functools.wraps"]
    - id: "enumerate"
      question: "where does enumarate start counting"
      answer: ["defaults to zero"]
      urls: ["https://docs.python.org/3/library/functions.html#enumerate"]
    - id: "math.hypot"
      question: "what distance does hypotenus compute"
      answer: ["Euclidean"]
      urls: ["https://docs.python.org/3/library/math.html#math.hypot"]
    - id: "random.randint"
      question: "does randit include the upper limit"
      answer: ["including both end points"]
      urls: ["https://docs.python.org/3/library/random.html#random.randint"]
    - id: "random.gauss"
      question: "what is sigma in a gausian distribtion"
      answer: ["standard deviation"]
      urls: ["https://docs.python.org/3/library/random.html#random.gauss"]
    - id: "statistics.multimode"
      question: "what does multi mode return for emtpy data"
      answer: ["empty list"]
      urls: ["https://docs.python.org/3/library/statistics.html#statistics.multimode"]
    - id: "uuid.uuid1"
      question: "where does uuid1 get the hardwear adress"
      answer: ["getnode"]
      urls: ["https://docs.python.org/3/library/uuid.html#uuid.uuid1"]
    - id: "threading.Semaphore"
      question: "what does a semaphor manage"
      answer: ["counter"]
      urls: ["https://docs.python.org/3/library/threading.html#threading.Semaphore"]
    - id: "gc.collect"
      question: "what does the garbge colector do with no arguments"
      answer: ["full collection"]
      urls: ["https://docs.python.org/3/library/gc.html#gc.collect"]
