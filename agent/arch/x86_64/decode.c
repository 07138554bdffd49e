#include "agent/arch/x86_64/decode.h"

#include "agent/arch/safe_fetch.h"

enum { MAX_LENGTH = 15, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };

/* What follows each opcode, sixteen to a row:
 *   .  nothing        b  imm8            w  imm16      z  imm16 or imm32     v  imm16, 32 or 64
 *   m  ModRM          B  ModRM, imm8     Z  ModRM, z   d  rel32              a  64-bit address
 *   e  imm16, imm8    t, T  as B, Z for `test`, else m
 *   p  a prefix       r  REX             x  an escape  !  not valid */
static const char one_byte[] = "mmmmbz!!mmmmbz!x"
                               "mmmmbz!!mmmmbz!!"
                               "mmmmbzp!mmmmbzp!"
                               "mmmmbzp!mmmmbzp!"
                               "rrrrrrrrrrrrrrrr"
                               "................"
                               "!!xmppppzZbB...."
                               "bbbbbbbbbbbbbbbb"
                               "BZ!Bmmmmmmmmmmmm"
                               "..........!....."
                               "aaaa....bz......"
                               "bbbbbbbbvvvvvvvv"
                               "BBw.xxBZe.w..b!."
                               "mmmm!!!.mmmmmmmm"
                               "bbbbbbbbdd!b...."
                               "p.pp..tT......mm";

static const char after_0f[] = "mmmm!.....!.!m.B"
                               "mmmmmmmmmmmmmmmm"
                               "mmmm!!!!mmmmmmmm"
                               "......!.x!x!!!!!"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "BBBBmmm.mm!!mmmm"
                               "dddddddddddddddd"
                               "mmmmmmmmmmmmmmmm"
                               "...mBm!!...mBmmm"
                               "mmmmmmmmmmBmmmmm"
                               "mmBmBBBm........"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm";

static int64_t read_signed(uintptr_t *at, unsigned size) {
    uintptr_t from = *at;
    *at += size;
    switch (size) {
    case 1:
        return (int8_t)safe_fetch8(from);
    case 2:
        return (int16_t)safe_fetch16(from);
    case 4:
        return (int32_t)safe_fetch32(from);
    case 8:
        return (int64_t)safe_fetch(from);
    default:
        return 0;
    }
}

static uint8_t extend(unsigned field, unsigned rex, unsigned bit) {
    return (uint8_t)((field & 7) | (rex & bit ? 8 : 0));
}

static void read_operands(uintptr_t *at, unsigned rex, struct instruction *out) {
    enum { HAS_SIB = 4, NO_INDEX = 4, NO_BASE = 5, IS_REGISTER = 3 };
    unsigned modrm = safe_fetch8((*at)++), mode = modrm >> 6, base = modrm & 7;
    out->reg = extend(modrm >> 3, rex, REX_R);
    out->in_memory = mode != IS_REGISTER;
    if (out->in_memory && base == HAS_SIB) {
        unsigned sib = safe_fetch8((*at)++);
        uint8_t index = extend(sib >> 3, rex, REX_X);
        out->index = index == NO_INDEX ? NO_REGISTER : index;
        base = sib & 7;
    }
    bool absolute = mode == 0 && base == NO_BASE; /* Or relative to rip. */
    out->base = absolute ? NO_REGISTER : extend(base, rex, REX_B);
    out->displacement = (int32_t)read_signed(at, absolute || mode == 2 ? 4 : mode == 1);
}

/* Skips 0F, 0F 38, 0F 3A or a VEX or EVEX prefix, and then the opcode. Returns the opcode's letter,
 * as in the tables above. */
static char read_escaped(uintptr_t *at, unsigned escape, struct instruction *out) {
    enum { MAP_0F = 1, MAP_0F38, MAP_0F3A, VEX3 = 0xc4, VEX2 = 0xc5, EVEX = 0x62 };
    unsigned first = safe_fetch8(*at), map = MAP_0F;
    if (escape == VEX3 || escape == EVEX)
        map = first & 7;
    else if (escape != VEX2 && after_0f[first] == 'x')
        map = first == 0x38 ? MAP_0F38 : MAP_0F3A;
    *at += escape == EVEX ? 3 : escape == VEX3 ? 2 : escape == VEX2 || map != MAP_0F;
    unsigned opcode = safe_fetch8((*at)++);
    out->opcode = escape == 0x0f && map == MAP_0F ? TWO_BYTE_OPCODE + opcode : OTHER_OPCODE;
    if (map != MAP_0F)
        return map == MAP_0F3A ? 'B' : 'm';
    if (escape == EVEX && after_0f[opcode] == '!')
        return 'm';
    return after_0f[opcode];
}

static unsigned immediate_size(char form, bool narrow, const struct instruction *in) {
    unsigned usual = narrow && !in->wide ? 2 : 4;
    bool is_test = (in->reg & 7) < 2;
    switch (form) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'a':
        return 8;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return in->wide ? 8 : usual;
    case 't':
        return is_test;
    case 'T':
        return is_test ? usual : 0;
    default:
        return 0;
    }
}

bool decode(uintptr_t pc, struct instruction *out) {
    uintptr_t at = pc;
    unsigned rex = 0, byte = safe_fetch8(at++);
    bool narrow = false;
    /* Unmapped memory and padding read as zeros. */
    if (byte == 0 && safe_fetch8(at) == 0)
        return false;
    for (; (one_byte[byte] == 'p' || one_byte[byte] == 'r') && at - pc < MAX_LENGTH;
         byte = safe_fetch8(at++)) {
        rex = one_byte[byte] == 'r' ? byte : 0;
        narrow |= byte == 0x66;
    }
    *out = (struct instruction){.opcode = byte,
                                .wide = rex & REX_W,
                                .base = extend(byte, rex, REX_B),
                                .index = NO_REGISTER};
    char form = one_byte[byte];
    if (form == 'x')
        form = read_escaped(&at, byte, out);
    if (form == '!' || form == 'x' || form == 'p' || form == 'r')
        return false;
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't' || form == 'T')
        read_operands(&at, rex, out);
    out->immediate = read_signed(&at, immediate_size(form, narrow, out));
    out->length = (unsigned)(at - pc);
    return out->length <= MAX_LENGTH;
}

uintptr_t arch_call_target(uintptr_t pc) {
    enum { CALL = 0xe8, CALL_LENGTH = 5 };
    return safe_fetch8(pc - CALL_LENGTH) == CALL
               ? pc + (uintptr_t)(intptr_t)(int32_t)safe_fetch32(pc - sizeof(int32_t))
               : 0;
}

/* The stub begins with `movabs rbx, Method`. */
bool arch_read_static_call_stub(uintptr_t pc, uintptr_t *method) {
    enum { MOVABS_RBX = 0xbb48 };
    *method = safe_fetch(pc + sizeof(uint16_t));
    return safe_fetch16(pc) == MOVABS_RBX;
}

bool arch_follows_call(uintptr_t pc) {
    enum { GROUP_5 = 0xff, CALL_INDIRECT = 2, LONGEST = 7 };
    if (arch_call_target(pc))
        return true;
    struct instruction in;
    for (unsigned length = 2; length <= LONGEST; length++)
        if (safe_fetch8(pc - length) == GROUP_5 && decode(pc - length, &in) &&
            in.length == length && in.reg == CALL_INDIRECT)
            return true;
    return false;
}
