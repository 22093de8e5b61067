// How the amalgamation is compiled.

// The sandbox has no files, so all is in memory.
#define SQLITE_OS_OTHER 1
#define SQLITE_TEMP_STORE 3
#define SQLITE_OMIT_LOAD_EXTENSION 1
#define SQLITE_OMIT_LOCALTIME 1
#define SQLITE_OMIT_WAL 1

// What the query language asks for.
#define SQLITE_CASE_SENSITIVE_LIKE 1
#define SQLITE_ENABLE_MATH_FUNCTIONS 1

// Of the options that SQLite recommends for speed, those that apply.
#define SQLITE_THREADSAFE 0
#define SQLITE_DEFAULT_MEMSTATUS 0
#define SQLITE_DQS 0
#define SQLITE_LIKE_DOESNT_MATCH_BLOBS 1
#define SQLITE_OMIT_AUTOINIT 1
#define SQLITE_OMIT_DECLTYPE 1
#define SQLITE_OMIT_DEPRECATED 1
#define SQLITE_OMIT_PROGRESS_CALLBACK 1
#define SQLITE_OMIT_SHARED_CACHE 1
#define SQLITE_USE_ALLOCA 1

// It does not know Wasm's byte order, and would test for it at run time.
#define SQLITE_BYTEORDER 1234
