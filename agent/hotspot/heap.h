/* Reads objects in the Java heap, without the collector's barriers and without writing. All but
 * heap_load are signal-safe. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stands for a reference whose object cannot be found at the moment. */
#define HEAP_UNKNOWN ((uintptr_t)8)

enum { HEAP_OBJECTS_AT_ONCE = 8, HEAP_ATTEMPTS = 4 /* How often it pays to try. */ };

/* One attempt to read some objects. Only the last HEAP_OBJECTS_AT_ONCE that it has found may be
 * read. `epoch` is as from heap_epoch, and the other fields are private. */
struct heap_reader {
    uint64_t epoch;
    uintptr_t colour;
    bool has_failed;
    unsigned pending_count;
    struct {
        uintptr_t reference, address;
    } pending[HEAP_OBJECTS_AT_ONCE];
};

/* Call it before the rest, once the JVM is initialised. */
void heap_load(void);

/* How many collections have begun, and how many of those were of the whole heap. */
uint32_t heap_collections(void);
uint32_t heap_full_collections(void);

/* A number that changes whenever objects may have moved. It is 0 during a GC pause. */
uint64_t heap_epoch(void);

/* Call it at the start and the end of each GC pause, which Shenandoah does not count. */
void heap_note_pause(void);

/* Whether the heap cannot be read during a pause. That holds for all collectors but ZGC. */
bool heap_is_closed_in_pauses(void);

/* Whether objects can also move while heap_epoch stays the same, as with ZGC and Shenandoah. */
bool heap_moves_concurrently(void);

/* Returns false if a pause keeps the heap from being read. */
bool heap_begin(struct heap_reader *reader);

/* Whether all that was read since heap_begin is right. If not, a collection got in the way, and
 * another attempt may well succeed. */
bool heap_is_valid(struct heap_reader *reader);

/* The object that a field refers to: 0 for null, or HEAP_UNKNOWN. */
uintptr_t heap_field(struct heap_reader *reader, uintptr_t object, uintptr_t offset);

/* The same for an element of an array of objects, on JDK 21 and later. */
uintptr_t heap_element(struct heap_reader *reader, uintptr_t array, uint32_t index);

/* The same for a field of one of the JVM's own structures: an OopHandle or a WeakHandle, or before
 * JDK 16 a plain reference. */
uintptr_t heap_root(struct heap_reader *reader, uintptr_t field);

/* The object of an ObjectMonitor. */
uintptr_t heap_monitor_object(struct heap_reader *reader, uintptr_t monitor);

/* The same for a global or weak global reference of JNI. If that has been deleted, the result is
 * garbage. */
uintptr_t heap_reference(struct heap_reader *reader, const void *reference);

/* A word that is the same for all local references to one object, until the collector moves it.
 * Reading it cannot fault. */
uintptr_t heap_reference_hint(const void *reference);

static inline bool heap_is_object(uintptr_t reference) { return reference > HEAP_UNKNOWN; }

/* The address of a class, from a word that holds it as an object's header does, maybe compressed.
 */
uintptr_t heap_decode_class(uintptr_t word);

/* Whether a class could lie at that address. */
bool heap_may_be_class(uintptr_t address);

/* An object's class, and the Symbol with its name; see method_symbol_text. */
uintptr_t heap_class(uintptr_t object);
uintptr_t heap_class_name(uintptr_t object);

/* JDK 21 and later. The address of a byte[]'s first element, and the length of any array. */
uintptr_t heap_bytes(uintptr_t array, uint32_t *length);
