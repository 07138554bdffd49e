#include "common/option_equivalents.h"

#include <string.h>

#define ASYNC "async-profiler's"
#define JCMD "jcmd's"

/* `names` are separated by spaces. An option that can have a value ends in '='. */
static const struct equivalent {
    const char *owner, *names, *advice; /* No advice means that there is no equivalent. */
} equivalents[] = {
    /* Actions. */
    {ASYNC, "collect", "use sampler record"},
    {ASYNC, "resume", "use sampler start; report and convert merge several files"},
    {ASYNC, "stop", "use sampler stop PID"},
    {ASYNC, "dump", "use sampler dump PID, after starting with ring=on"},
    {ASYNC, "status check meminfo", "use sampler status PID, or sampler doctor PID"},
    {ASYNC, "metrics", "use sampler status PID --json, or sampler counters PID"},
    {ASYNC, "list",
     "the events are cpu, wall, alloc and lock, and sampler doctor PID checks a JVM"},
    {ASYNC, "load", "sampler start PID loads our agent, and jcmd's JVMTI.agent_load any other"},
    {ASYNC, "jcmd threaddump dumpheap inspectheap", "use the JDK's jcmd"},
    {ASYNC, "-v --version version", "use sampler --version"},

    /* What is sampled. Some commands have the first few. */
    {ASYNC, "-e --event", "record, run, top and start take it; to read a recording, use --view"},
    {ASYNC, "-i --interval", "record, run, top and start take it; elsewhere use interval=1ms"},
    {ASYNC, "--timeout timeout=", "use -d 30s, or the option duration=30s"},
    {ASYNC, "--loop loop=", "use the options rotate=1h,file=app-%t.jfr with start or -agentpath"},
    {ASYNC, "--alloc", "use the option alloc=512k, and --view alloc"},
    {ASYNC, "--live", "use --view live, or the options alloc=512k,live"},
    {ASYNC, "--lock", "use the option lock=1ms, and --view lock"},
    {ASYNC, "--wall", "use the option wait=50ms, and --view wall"},
    {ASYNC, "--all all", "use the options wait=50ms,alloc=512k,live,lock=1ms"},
    {ASYNC, "trace=",
     "use the option latency=com.shop.Api.handle, and slow=50ms to record each slow call"},
    {ASYNC, "-j --jstackdepth jstackdepth=", "use the option depth=2048"},
    {ASYNC, "--filter filter=", "use the option thread=GLOB, or --thread with a name or an id"},
    {ASYNC, "--signal", "use the option signal=SIGPROF"},
    {ASYNC, "--memlimit memlimit=", "use the option memory=64mb"},
    {ASYNC, "--ratelimit ratelimit=", "leave it out: events keep to a budget of CPU time"},
    {ASYNC, "--cstack cstack= -F --features features=",
     "leave it out: stacks always have their Java and native frames"},
    {ASYNC, "--all-user alluser", "leave it out: the kernel's frames are never shown"},
    {ASYNC, "--fdtransfer fdtransfer=", "leave it out: sampling needs no access to perf"},
    {ASYNC, "--libpath", "leave it out: the tool copies the agent into a container"},
    {ASYNC, "--tlab tlab", "leave it out: alloc uses the JVM's heap sampler, from JDK 11 on"},
    {ASYNC, "--ttsp ttsp", "sampler top PID shows a thread that holds up a safepoint for long"},
    {ASYNC, "-L --log log= loglevel=", "use the option quiet; sampler status PID has the warnings"},
    {ASYNC, "--nativemem nativemem= --nofree nofree --nativelock nativelock= --proc proc=", NULL},
    {ASYNC, "--begin --end --nostop nostop --sched sched --nobatch nobatch", NULL},
    {ASYNC, "--clock clock= --target-cpu target-cpu= --record-cpu record-cpu mcache=", NULL},

    /* The output. */
    {ASYNC, "-f --file -o",
     "name the output with -f in record, run, dump or start, and with -o in convert; after stop, "
     "use sampler report or sampler convert on the file that start has written"},
    {ASYNC, "collapsed", "use -o FILE.collapsed, or --format collapsed, with record or convert"},
    {ASYNC, "flamegraph tree", "use -o FILE.html with record or convert"},
    {ASYNC, "flat= traces=", "record without -o, and sampler report, print the report; see --top"},
    {ASYNC, "jfr", "use -o FILE.jfr"},
    {ASYNC, "otlp", "use -o FILE.otlp with record or convert"},
    {ASYNC,
     "--chunksize chunksize= --chunktime chunktime=", "use the option rotate=100mb or rotate=1h"},
    {ASYNC, "--jfropts jfropts=", "use the option ring=on to keep the samples in memory"},
    {ASYNC, "--jfrsync jfrsync=", "run the JDK's recorder beside sampler, into a file of its own"},
    {ASYNC, "-t threads", "use --threads with record, report or convert"},
    {ASYNC, "-I include=", "use --include GLOB with record, report or convert"},
    {ASYNC, "-X exclude=", "use --exclude GLOB with record, report or convert"},
    {ASYNC, "-g --sig sig", "use --signatures with record, report or convert"},
    {ASYNC, "reverse", "use --reverse with record, report or convert"},
    {ASYNC, "--total total", "use --unit ns or --unit bytes with record, report or convert"},
    {ASYNC, "--samples samples", "use --unit samples with record, report or convert"},
    {ASYNC, "-a --ann ann", "use --by vm for the kind of code that ran"},
    {ASYNC, "--dot dot", "leave it out: class names always have dots"},
    {ASYNC, "-n --norm norm", "leave it out: diff and merges name generated classes alike"},
    {ASYNC, "-s --simple simple -l --lib lib --title title= --inverted inverted", NULL},
    {ASYNC, "--minwidth minwidth= --width --height", NULL},

    {JCMD, "JFR.start", "use sampler start PID file=app.jfr, or sampler record PID -d 30s"},
    {JCMD, "JFR.stop", "use sampler stop PID"},
    {JCMD, "JFR.dump", "use sampler dump PID -o app.jfr, after starting with ring=10m"},
    {JCMD, "JFR.check verbose=", "use sampler status PID"},
    {JCMD, "JFR.configure", "give the options to sampler start PID, or to sampler set PID"},
    {JCMD, "JFR.view", "use sampler top PID, or sampler record PID --view VIEW"},
    {JCMD,
     "filename=", "use the option file=app.jfr with start, or -o app.jfr with record or dump"},
    {JCMD, "settings=", "choose the events with options, as in interval=10ms,alloc=512k,lock=1ms"},
    {JCMD, "name= recording=", "leave it out: a JVM has one recording of its own"},
    {JCMD, "maxage=", "use the option ring=10m, and --last 30s with dump"},
    {JCMD, "maxsize= maxchunksize=", "use the options rotate=100mb,keep=5"},
    {JCMD, "disk=", "use the option file=app.jfr for the disk, or ring=on for memory"},
    {JCMD, "delay=", "load the agent with start=off, and use sampler start PID later"},
    {JCMD, "dumponexit= dumppath=", "leave it out: the file is written all along"},
    {JCMD, "flush-interval=", "use the option flush=1s"},
    {JCMD, "path-to-gc-roots=", "--view live shows where surviving objects were allocated"},
    {JCMD, "report-on-exit=", "use sampler run -- COMMAND"},
    {JCMD, "stackdepth=", "use the option depth=2048"},
    {JCMD, "repositorypath= preserve-repository=", "use the option stream=FOLDER"},
    {JCMD, "memorysize= globalbuffercount= globalbuffersize= thread_buffer_size=",
     "use the option memory=64mb"},
    {JCMD, "samplethreads=", "use the option interval=10ms, or interval=off"},
    {JCMD, "compress= width= truncate= cell-height=", NULL},
    {JCMD " and " ASYNC, "begin= end=",
     "for a range of time, use --from and --to; a native function cannot start or stop a "
     "recording"},
};

static bool is_listed(const char *names, const char *name, bool has_value) {
    size_t length = strlen(name);
    for (size_t size; *names; names += size + (names[size] == ' ')) {
        size = strcspn(names, " ");
        bool takes_value = names[size - 1] == '=';
        if (size - takes_value == length && memcmp(names, name, length) == 0 &&
            (takes_value || !has_value))
            return true;
    }
    return false;
}

bool option_equivalents_explain(const char *name, const char *value, struct error *err) {
    const struct equivalent *row = equivalents, *end = row + sizeof equivalents / sizeof *row;
    while (row < end && !is_listed(row->names, name, value != NULL))
        row++;
    if (row < end)
        error_set(err, "%s%s%.200s: is %s; %s", name, value ? "=" : "", value ? value : "",
                  row->owner, row->advice ? row->advice : "sampler has no equivalent");
    return row < end;
}
