//! Modules that need no declaration, or are declared under another name.

/// The standard library of any Python 3 in use.
pub(super) const PYTHON: &str = "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit \
    audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd \
    code codecs codeop collections colorsys compileall compression concurrent configparser \
    contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal \
    difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl \
    filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext \
    glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib \
    inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox \
    mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis \
    nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb \
    pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile \
    profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re \
    readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex \
    shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile \
    sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau \
    symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios test textwrap this \
    threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle \
    turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref \
    webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";

/// What is there wherever Python is developed.
pub(super) const PYTHON_TOOLS: &str =
    "pytest setuptools pkg_resources pip typing_extensions conftest";

/// `module:package`, where the package has another name, or is known to bring the module along.
pub(super) const PYTHON_PROVIDERS: &str = "attr:attrs bs4:beautifulsoup4 cv2:opencv crypto:pycryptodome dateutil:python-dateutil \
    dns:dnspython fitz:pymupdf jwt:pyjwt mysqldb:mysqlclient openssl:pyopenssl pil:pillow \
    serial:pyserial skimage:scikit-image sklearn:scikit-learn yaml:pyyaml zmq:pyzmq \
    rest_framework:djangorestframework grpc:grpcio google:protobuf git:gitpython bson:pymongo \
    mpl_toolkits:matplotlib botocore:boto3 starlette:fastapi pydantic:fastapi werkzeug:flask \
    jinja2:flask click:flask markupsafe:flask itsdangerous:flask urllib3:requests numpy:pandas \
    numpy:scipy numpy:torch asgiref:django";

/// What the runtime provides.
pub(super) const NODE: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path \
    perf_hooks process punycode querystring readline repl stream string_decoder sys timers tls \
    trace_events tty url util v8 vm wasi worker_threads zlib bun vscode";

/// What a path may start with in any crate.
pub(super) const RUST: &str = "std core alloc proc_macro test crate self super bool char str f32 f64 i8 i16 i32 i64 i128 \
    isize u8 u16 u32 u64 u128 usize";
