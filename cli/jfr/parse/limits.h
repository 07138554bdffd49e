/* The reader's limits, which bound its time and memory for any file. docs/tool.md lists them. */
#pragma once

#define LIMIT_METADATA_MB 8         /* One metadata event. The JDK's is about 0.1 MB. */
#define LIMIT_TYPES 16384           /* In one metadata event. */
#define LIMIT_FIELDS 256            /* Of one type. */
#define LIMIT_NESTING 16            /* Of metadata elements, and of values. */
#define LIMIT_POOL_ENTRIES 16777216 /* In one chunk. */
#define LIMIT_FRAMES 1048576        /* A deeper stack keeps its leaf end. */
#define LIMIT_NAME_BYTES 4096       /* A longer name is cut. */
#define LIMIT_WEIGHT_DAYS 366       /* One sample that claims more is damaged. */
#define LIMIT_GZIP_RATIO 200        /* Unpacked over packed size, past the first 64 MB. */
#define LIMIT_REREADS 64            /* Bytes decoded, as a multiple of the file's size. */

#define LIMIT_LINE_MB 16            /* One line of collapsed stacks. */
#define LIMIT_MESSAGE_MB 4          /* One sample, location or string of pprof. */
#define LIMIT_PPROF_TABLES_MB 256   /* Its strings, functions and locations together. */
#define LIMIT_PPROF_ENTRIES 4194304 /* In each of those tables. */
#define LIMIT_FRAMES_PER_BYTE 16    /* The frames of all its stacks, over its unpacked size. */

/* A limit's number as a string literal, for messages. */
#define LIMIT_TEXT(limit) LIMIT_QUOTED(limit)
#define LIMIT_QUOTED(number) #number
