#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/symbols/elf_symbols.h"
#include "native-tests/agent/scratch.h"
#include "native-tests/qemu.h"
#include <dlfcn.h>
#include <link.h>
#include <linux/capability.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

static void *library;
static struct elf_image image;
static struct elf_symbols *symbols;

/* Takes the headers and notes, build id included, for the identity. */
static int describe(struct dl_phdr_info *info, size_t size, void *header) {
    (void)size;
    if ((uintptr_t)info->dlpi_phdr - (uintptr_t)header > 4096)
        return 0;
    image = (struct elf_image){info->dlpi_name,   info->dlpi_addr,
                               (uintptr_t)header, safe_fetch_hash((uintptr_t)header, 1024),
                               (uintptr_t)header, 1024};
    return 1;
}

static void describe_image_at(void *address) {
    Dl_info info;
    fault_guard_install();
    assert_true(dladdr(address, &info));
    assert_true(dl_iterate_phdr(describe, info.dli_fbase));
}

static void copy_file(const char *from, const char *to) {
    struct buffer bytes = read_whole(from);
    write_whole(to, bytes.data, bytes.size);
    buffer_free(&bytes);
}

static void load_library(const char *fixture) {
    copy_file(fixture, "lib.so");
    library = dlopen("./lib.so", RTLD_NOW);
    assert_non_null(library);
    describe_image_at(dlsym(library, "outer"));
    image.path = "./lib.so";
}

static void unload_library(void) {
    if (library)
        dlclose(library);
    library = NULL;
}

static int clean_up(void **state) {
    elf_symbols_free(symbols);
    symbols = NULL;
    unload_library();
    return scratch_leave(state);
}

#define library_test(name) cmocka_unit_test_setup_teardown(name, scratch_enter, clean_up)

static uint64_t address_of(const char *name) {
    return (uintptr_t)dlsym(library, name) - image.bias;
}

static uint64_t private_address(void) {
    return *(const uintptr_t *)dlsym(library, "private_address") - image.bias;
}

static void assert_found(uint64_t address, uint64_t start, const char *name) {
    struct elf_function function = elf_symbols_find(symbols, address);
    assert_string_equal(function.name ? function.name : "(none)", name ? name : "(none)");
    assert_int_equal(function.start, start);
}

TEST(exported_and_private_functions_are_named) {
    load_library(SYMBOLS_WHOLE);
    symbols = elf_symbols_load(&image);
    assert_found(address_of("first_version"), address_of("first_version"), "first_version");
    assert_found(private_address() + 5, private_address(), "private_function");
    assert_found(UINT64_MAX, UINT64_MAX, NULL);
    assert_found(0, 0, NULL);
}

TEST(the_public_alias_is_preferred) {
    load_library(SYMBOLS_WHOLE);
    symbols = elf_symbols_load(&image);
    assert_found(address_of("__a") + 1, address_of("__a"), "aliased");
}

TEST(a_name_reaches_exactly_as_far_as_its_symbols_size) {
    load_library(SYMBOLS_WHOLE);
    symbols = elf_symbols_load(&image);
    uint64_t outer = address_of("outer");
    assert_found(outer + 7, outer + 4, "inner");
    assert_found(outer + 8, outer, "outer");
    assert_found(outer + 15, outer, "outer");
    assert_found(outer + 16, outer + 16, NULL);
    assert_found(outer + 40, outer + 32, "unsized");
}

TEST(stripped_code_gets_its_start_from_the_unwind_table) {
    load_library(SYMBOLS_STRIPPED);
    symbols = elf_symbols_load(&image);
    assert_found(private_address() + 5, private_address(), NULL);
    assert_found(address_of("first_version") + 5, address_of("first_version"), "first_version");
}

static int count_bytes_named(const char *fixture, const char *wanted) {
    elf_symbols_free(symbols);
    unload_library();
    load_library(fixture);
    symbols = elf_symbols_load(&image);
    int bytes = 0;
    for (uint64_t address = 0; address < private_address(); address++) {
        const char *name = elf_symbols_find(symbols, address).name;
        bytes += name && strcmp(name, wanted) == 0;
    }
    return bytes;
}

TEST(a_linkage_table_entry_is_named_after_its_target) {
    assert_int_equal(count_bytes_named(SYMBOLS_STRIPPED, "getppid@plt"), 16);
#ifdef SYMBOLS_LONG_PLT
    assert_int_equal(count_bytes_named(SYMBOLS_LONG_PLT, "getppid@plt"), 24);
    assert_int_equal(count_bytes_named(SYMBOLS_LONG_PLT, "getpid@plt"), 24);
#endif
}

static void need_linux_5_13(void) {
    struct utsname system;
    uname(&system);
    if (strverscmp(system.release, "5.13") < 0) {
        print_message("the kernel cannot map a deleted file again before Linux 5.13\n");
        skip();
    }
}

/* Loads the symbols as a process that may not open /proc/self/map_files. */
static void load_without_capabilities(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct before[2];
    assert_int_equal(syscall(SYS_capget, &header, before), 0);
    struct __user_cap_data_struct none[2] = {before[0], before[1]};
    none[0].effective = none[1].effective = 0;
    assert_int_equal(syscall(SYS_capset, &header, none), 0);
    symbols = elf_symbols_load(&image);
    assert_int_equal(syscall(SYS_capset, &header, before), 0);
}

TEST(a_replaced_library_keeps_all_its_names) {
    need_linux_5_13();
    load_library(SYMBOLS_WHOLE);
    copy_file(SYMBOLS_OTHER, "new.so");
    assert_int_equal(rename("new.so", "lib.so"), 0);
    load_without_capabilities();
    assert_found(address_of("first_version") + 5, address_of("first_version"), "first_version");
    assert_found(private_address() + 5, private_address(), "private_function");
}

TEST(a_deleted_library_keeps_all_its_names_and_stays_as_it_was) {
    need_linux_5_13();
    load_library(SYMBOLS_WHOLE);
    assert_int_equal(unlink("lib.so"), 0);
    for (int round = 0; round < 2; round++) {
        elf_symbols_free(symbols);
        load_without_capabilities();
        assert_found(private_address() + 5, private_address(), "private_function");
        assert_int_equal(safe_fetch_hash(image.identity_at, image.identity_size), image.identity);
    }
}

/* The last byte of the first page lies past the first segment, so nothing else reads it. */
static volatile uint8_t *change_first_page(void) {
    volatile uint8_t *byte = (uint8_t *)image.header + getpagesize() - 1;
    assert_int_equal(mprotect((void *)image.header, 1, PROT_READ | PROT_WRITE), 0);
    *byte = 0xcc;
    assert_int_equal(mprotect((void *)image.header, 1, PROT_READ), 0);
    return byte;
}

TEST(a_change_to_a_deleted_librarys_page_is_not_undone) {
    load_library(SYMBOLS_WHOLE);
    assert_int_equal(unlink("lib.so"), 0);
    volatile uint8_t *changed = change_first_page();
    load_without_capabilities();
    assert_int_equal(*changed, 0xcc);
    assert_found(private_address() + 5, private_address(), NULL);
}

/* The sanitizers turn mlock into nothing, so this makes the system call. */
TEST(a_deleted_librarys_locked_page_stays_locked_and_root_gets_its_names) {
    skip_under_qemu("it does not show that a page is locked");
    load_library(SYMBOLS_WHOLE);
    assert_int_equal(unlink("lib.so"), 0);
    assert_int_equal(syscall(SYS_mlock, image.header, 1), 0);
    char link[64];
    snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", image.header,
             image.header + getpagesize());
    symbols = elf_symbols_load(&image);
    assert_int_equal(msync((void *)image.header, 1, MS_INVALIDATE), -1);
    assert_found(private_address() + 5, private_address(),
                 access(link, R_OK) == 0 ? "private_function" : NULL);
}

TEST(without_its_file_a_library_is_named_from_memory_until_it_is_unloaded) {
    load_library(SYMBOLS_STRIPPED);
    assert_int_equal(unlink("lib.so"), 0);
    change_first_page();
    load_without_capabilities();
    uint64_t start = address_of("first_version");
    assert_found(start + 5, start, "first_version");
    unload_library();
    assert_found(start + 5, start + 5, NULL);

    elf_symbols_free(symbols);
    symbols = elf_symbols_load(&image);
    assert_found(start + 5, start + 5, NULL);
}

TEST(an_unloaded_library_is_named_from_its_file_until_that_is_overwritten) {
    load_library(SYMBOLS_WHOLE);
    uint64_t start = address_of("first_version");
    unload_library();
    symbols = elf_symbols_load(&image);
    assert_found(start + 5, start, "first_version");
    copy_file(SYMBOLS_OTHER, "lib.so");
    assert_found(start + 5, start + 5, NULL);
    assert_int_equal(truncate("lib.so", 0), 0);
    assert_found(start + 5, start + 5, NULL);
}

TEST(damage_anywhere_in_the_file_is_survived) {
    load_library(SYMBOLS_WHOLE);
    uint64_t start = address_of("first_version"), seed = 6;
    unload_library();
    int named = 0;
    for (int round = 0; round < 300; round++) {
        struct buffer bytes = read_whole(SYMBOLS_WHOLE);
        for (int i = 0; i < 200; i++)
            bytes.data[1024 + next_random(&seed) % (bytes.size - 1024)] = (uint8_t)seed;
        write_whole("damaged.so", bytes.data, round % 10 ? bytes.size : seed % bytes.size);
        buffer_free(&bytes);
        image.path = "damaged.so";
        struct elf_symbols *damaged = elf_symbols_load(&image);
        assert_non_null(damaged);
        for (uint64_t address = start - 300; address < start + 100; address += 7)
            assert_true(elf_symbols_find(damaged, address).start <= address);
        named += elf_symbols_find(damaged, start).name != NULL;
        elf_symbols_free(damaged);
        unlink("damaged.so");
    }
    assert_in_range(named, 100, 299);
}

TEST(glibcs_functions_have_their_everyday_names) {
    library = dlopen("libc.so.6", RTLD_NOW);
    describe_image_at(dlsym(library, "read"));
    symbols = elf_symbols_load(&image);
    static const char *const names[] = {"read", "malloc", "free", "poll", "pthread_mutex_lock"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_found(address_of(names[i]) + 1, address_of(names[i]), names[i]);
    assert_in_range(elf_symbols_size(symbols), 8000, 100000);
}

TEST(the_vdso_is_named_without_a_file) {
    library = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        skip();
    describe_image_at((void *)getauxval(AT_SYSINFO_EHDR));
    symbols = elf_symbols_load(&image);
#ifdef __aarch64__
    uint64_t start = address_of("__kernel_clock_gettime");
    assert_found(start, start, "__kernel_clock_gettime");
#else
    uint64_t start = address_of("__vdso_clock_gettime");
    assert_found(start, start, "clock_gettime");
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        library_test(exported_and_private_functions_are_named),
        library_test(the_public_alias_is_preferred),
        library_test(a_name_reaches_exactly_as_far_as_its_symbols_size),
        library_test(stripped_code_gets_its_start_from_the_unwind_table),
        library_test(a_linkage_table_entry_is_named_after_its_target),
        library_test(a_replaced_library_keeps_all_its_names),
        library_test(a_deleted_library_keeps_all_its_names_and_stays_as_it_was),
        library_test(a_change_to_a_deleted_librarys_page_is_not_undone),
        library_test(a_deleted_librarys_locked_page_stays_locked_and_root_gets_its_names),
        library_test(without_its_file_a_library_is_named_from_memory_until_it_is_unloaded),
        library_test(an_unloaded_library_is_named_from_its_file_until_that_is_overwritten),
        library_test(damage_anywhere_in_the_file_is_survived),
        library_test(glibcs_functions_have_their_everyday_names),
        library_test(the_vdso_is_named_without_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
