#include "cli/attach/platform.h"

#include "cli/attach/library.h"
#include "cli/attach/process_fs.h"
#include <fcntl.h>
#include <gelf.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_GLIBC = 17 };

/* Its `machine` is 0 for a file that is no ELF. */
struct elf_facts {
    struct platform platform; /* `glibc` is the newest version that it needs or provides. */
    char interpreter[PATH_MAX];
};

/* The names of symbol versions are among the dynamic strings, which `versions` links to. */
static int newest_glibc(Elf *elf, const GElf_Shdr *versions) {
    static const char start[] = "GLIBC_2.";
    long newest = 0;
    const char *name;
    for (size_t at = 0; (name = elf_strptr(elf, versions->sh_link, at)); at += strlen(name) + 1) {
        long minor =
            strncmp(name, start, strlen(start)) == 0 ? strtol(name + strlen(start), NULL, 10) : 0;
        newest = minor > newest && minor < 1000 ? minor : newest;
    }
    return (int)newest;
}

static void read_elf(Elf *elf, int fd, struct elf_facts *facts) {
    GElf_Ehdr header;
    GElf_Phdr segment;
    GElf_Shdr section;
    if (!gelf_getehdr(elf, &header))
        return;
    facts->platform.machine = header.e_machine;
    facts->platform.is_32_bit = header.e_ident[EI_CLASS] == ELFCLASS32;
    for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_filesz < sizeof facts->interpreter &&
            pread(fd, facts->interpreter, segment.p_filesz, (off_t)segment.p_offset) < 0)
            *facts->interpreter = '\0';
    for (Elf_Scn *next = NULL; !facts->platform.glibc && (next = elf_nextscn(elf, next));)
        if (gelf_getshdr(next, &section) &&
            (section.sh_type == SHT_GNU_verneed || section.sh_type == SHT_GNU_verdef))
            facts->platform.glibc = newest_glibc(elf, &section);
}

/* Closes `fd`, which may be -1. */
static struct elf_facts examine(int fd) {
    struct elf_facts facts = {0};
    if (fd < 0)
        return facts;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    read_elf(elf, fd, &facts);
    elf_end(elf);
    close(fd);
    return facts;
}

static struct elf_facts examine_path(const char *path) {
    return examine(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

struct platform platform_of_agent(const char *path) {
    struct platform agent = examine_path(path).platform;
    agent.glibc = agent.glibc > OLDEST_GLIBC ? agent.glibc : OLDEST_GLIBC;
    return agent;
}

/* Under an emulator, the process's program and one of its C libraries are the emulator's. So the
 * processor is that of libjvm.so, unless that file is gone. */
struct platform platform_of_jvm(const struct process *process, const struct mappings *mappings) {
    struct platform jvm = examine(process_fs_open(process, mappings->jvm_path)).platform;
    struct platform libc = examine(process_fs_open(process, mappings->libc)).platform;
    jvm = jvm.machine ? jvm : libc;
    jvm.is_musl = mappings->is_musl;
    jvm.glibc = !jvm.is_musl && libc.machine == jvm.machine ? libc.glibc : 0;
    return jvm;
}

struct platform platform_of_program(const char *path) {
    struct elf_facts program = examine_path(path);
    char loader[PATH_MAX], libc[PATH_MAX + 16];
    program.platform.is_musl = strstr(program.interpreter, "/ld-musl-");
    program.platform.glibc = 0;
    if (!program.platform.is_musl && realpath(program.interpreter, loader)) {
        snprintf(libc, sizeof libc, "%s/libc.so.6", dirname(loader));
        program.platform.glibc = examine_path(libc).platform.glibc;
    }
    return program.platform;
}

const char *platform_processor(const struct platform *platform) {
    switch (platform->machine) {
    case EM_X86_64:
        return "x86-64";
    case EM_AARCH64:
        return "arm64";
    case EM_386:
        return "x86";
    case EM_ARM:
        return "ARM";
    case EM_PPC64:
        return "POWER";
    case EM_S390:
        return "s390";
    case EM_RISCV:
        return "RISC-V";
    default:
        return "another processor";
    }
}

bool platform_check_processor(const struct platform *jvm, const struct platform *agent,
                              struct error *err) {
    if (jvm->is_32_bit)
        return error_set(err, "is a 32-bit JVM for %s; use a 64-bit one, for x86-64 or arm64",
                         platform_processor(jvm));
    if (!jvm->machine || !agent->machine || jvm->machine == agent->machine)
        return true;
    bool has_package = jvm->machine == EM_X86_64 || jvm->machine == EM_AARCH64;
    return error_set(err, "is a JVM for %s, and this " LIBRARY_NAME " is for %s; %s%s",
                     platform_processor(jvm), platform_processor(agent),
                     has_package ? "use sampler's package for " : "use a JVM for x86-64 or arm64",
                     has_package ? platform_processor(jvm) : "");
}

bool platform_check_libc(const struct platform *jvm, const struct platform *agent,
                         struct error *err) {
    if (jvm->glibc && jvm->glibc < OLDEST_GLIBC)
        return error_set(err,
                         "runs on glibc 2.%d, and sampler needs 2.%d or later, or musl; run the "
                         "JVM on a newer system",
                         jvm->glibc, OLDEST_GLIBC);
    /* musl ignores versions, so it would load such a build, and the JVM could crash. */
    if (jvm->is_musl ? agent->glibc <= OLDEST_GLIBC : !jvm->glibc || jvm->glibc >= agent->glibc)
        return true;
    char libc[24] = "musl";
    if (!jvm->is_musl)
        snprintf(libc, sizeof libc, "glibc 2.%d", jvm->glibc);
    return error_set(err,
                     "runs on %s, and this build of " LIBRARY_NAME " needs glibc 2.%d; use "
                     "sampler's packages, which run on glibc 2.%d and on musl",
                     libc, agent->glibc, OLDEST_GLIBC);
}

bool platform_check(const struct platform *jvm, const char *agent_path, struct error *err) {
    struct platform agent = platform_of_agent(agent_path);
    return platform_check_processor(jvm, &agent, err) && platform_check_libc(jvm, &agent, err);
}
