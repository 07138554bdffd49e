# Checks the product's structure, prints each finding, and fails if there is one. Its three inputs:
#   1. layers.txt
#   2. the paths of all the product's files, one a line
#   3. the C files without their comments, with gcc's line markers
# A "side" is a top folder: agent, cli, common, include, loader or wrapper.

function report(place, message) {
    print place ": " message
    findings++
}

function side_of(path) { return substr(path, 1, index(path, "/") - 1) }

# "agent/base" for agent/base/clock.h, and "agent/entry.c" for that file.
function layer_of(path,    parts) {
    split(path, parts, "/")
    return parts[1] "/" parts[2]
}

# Headers that other programs compile against. They include nothing of the project.
function is_interface(path) { return side_of(path) == "include" || path == "loader/loader.h" || path == "wrapper/wrapper.h" }

function check_place(path,    layer) {
    layer = layer_of(path)
    if (path ~ /\.[sS]$/ && layer != "agent/arch")
        report(path, "assembly belongs in agent/arch/")
    if (!(side_of(path) in is_layered) || layer in rank || layer in is_reported)
        return
    is_reported[layer] = 1
    if (layer != path)
        report(layer "/", "is no layer; move its files into one, or add it to scripts/layers.txt")
    else if (path !~ /(\/CMakeLists\.txt|\.cmake|\.map)$/)
        report(path, "only entry points belong at the root; move it into a layer")
}

# Returns why `from` may not include `to`, or "" if it may.
function include_fault(from, to,    side) {
    side = side_of(from)
    if (is_interface(from))
        return "this header may include nothing of the project"
    if (side_of(to) == "common" || (is_interface(to) && side != "common"))
        return ""
    if (side_of(to) != side && !(side == "loader" && side_of(to) == "agent"))
        return side "/ may not include " side_of(to) "/"
    if (layer_of(from) in rank && layer_of(to) in rank && rank[layer_of(to)] > rank[layer_of(from)])
        return layer_of(to) " is above " layer_of(from) " in scripts/layers.txt"
    return ""
}

function check_include(operand,    target, fault) {
    if (!match(operand, /^("[^"]*"|<[^>]*>)/))
        return report(place, "includes a macro, which this check cannot follow; write the path")
    target = substr(operand, 2, RLENGTH - 2)
    if (operand ~ /^</) {
        if (target ~ /^(agent|cli|common|include|loader|wrapper)\/|^\/|(^|\/)\.\.?\//)
            report(place, "includes <" target ">; write a project header in quotes, from the project's root")
        return
    }
    if (!(target in exists))
        return report(place, "includes \"" target "\", which is no path from the project's root")
    if ((fault = include_fault(file, target)) != "")
        report(place, "includes " target ", but " fault)
    if (side_of(target) == "common")
        includes[file, target] = 1
}

function has_word(text, pattern) { return text ~ "(^|[^A-Za-z0-9_])(" pattern ")([^A-Za-z0-9_]|$)" }

function check_words(text) {
    # An assembler label, as in `int f(void) __asm__("__g")`, only names a symbol.
    gsub(/__asm__\("_[A-Za-z0-9_]+"\)/, "", text)
    gsub(/'(\\.|[^'\\])'|"(\\.|[^"\\])*"/, "", text)
    if (side_of(file) == "agent" && layer_of(file) != "agent/hotspot" && has_word(text, "jmethodID"))
        report(place, "jmethodID belongs in agent/hotspot/")
    if (layer_of(file) != "agent/arch" && has_word(text, PROCESSOR_WORDS))
        report(place, "code that depends on the processor belongs in agent/arch/")
}

function has_no_header(path) { return path ~ /\.c$/ && !((substr(path, 1, length(path) - 1) "h") in exists) }

function folder_of(path) { return substr(path, 1, match(path, /[^\/]*$/) - 1) }

# Marks a file of common/ as used by a side, and with it all that it includes. Using a header means
# using its C file, and any C file of that folder that includes it and has no header of its own.
function mark_used(side, path,    pair, ends) {
    if ((side, path) in is_used)
        return
    is_used[side, path] = 1
    mark_used(side, substr(path, 1, length(path) - 1) "c")
    for (pair in includes) {
        split(pair, ends, SUBSEP)
        if (ends[1] == path)
            mark_used(side, ends[2])
        else if (ends[2] == path && has_no_header(ends[1]) && folder_of(ends[1]) == folder_of(path))
            mark_used(side, ends[1])
    }
}

function check_common(    pair, ends, side, i, path, by_agent, by_tool) {
    for (pair in includes) {
        split(pair, ends, SUBSEP)
        side = side_of(ends[1]) == "loader" ? "agent" : side_of(ends[1])
        if (side != "common")
            mark_used(side, ends[2])
    }
    for (i = 1; i <= path_count; i++) {
        path = paths[i]
        if (side_of(path) != "common" || !(path ~ /\.h$/ || has_no_header(path)))
            continue
        by_agent = ("agent", path) in is_used
        by_tool = ("cli", path) in is_used
        if (!by_agent || !by_tool)
            report(path, "common/ is for what both sides use, but " \
                (by_agent ? "only the agent uses" : by_tool ? "only the tool uses" : "neither uses") " this")
    }
}

BEGIN {
    PROCESSOR_WORDS = "__(x86_64|amd64|i386|aarch64|arm)(__)?|REG_(R[A-DSIB][XIP]|R[0-9]+|EFL|ERR|TRAPNO|CR2)" \
        "|gregs|asm|__asm|__asm__|__builtin_ia32_[a-z0-9_]+"
}

FNR == 1 { input++ }

input == 1 && /^[a-z]+:/ {
    sub(/:$/, "", $1)
    is_layered[$1] = 1
    for (i = 2; i <= NF; i++)
        rank[$1 "/" $i] = i
}

input == 2 {
    exists[paths[++path_count] = $0] = 1
    check_place($0)
}

input == 3 && /^# [0-9]+ "/ {
    line = $2
    split($0, quoted, "\"")
    file = quoted[2]
    next
}

input == 3 {
    place = file ":" line++
    if (sub(/^[ \t]*#[ \t]*include(_next)?[ \t]*/, ""))
        check_include($0)
    else
        check_words($0)
}

END {
    check_common()
    exit (findings > 0)
}
