#include "agent/calls/intrinsics.h"

#include <string.h>

#define BUILDER " <init> append toString "
#define BITS " numberOfLeadingZeros numberOfTrailingZeros bitCount reverseBytes valueOf "

/* The list goes by name alone, so a few overloads are left uncounted that need not be. */
static const struct {
    const char *holder, *methods;
} intrinsics[] = {
    {"java/lang/Object", " <init> "},
    {"java/lang/Math",
     " abs sin cos tan atan2 sqrt log log10 pow exp min max addExact subtractExact "
     "multiplyExact incrementExact decrementExact negateExact "},
    {"java/lang/Float", " floatToIntBits valueOf floatValue "},
    {"java/lang/Double", " doubleToLongBits valueOf doubleValue "},
    {"java/lang/Integer", BITS "intValue toString "},
    {"java/lang/Long", BITS "longValue "},
    {"java/lang/Short", " reverseBytes valueOf shortValue "},
    {"java/lang/Character", " reverseBytes valueOf charValue "},
    {"java/lang/Byte", " valueOf byteValue "},
    {"java/lang/Boolean", " valueOf booleanValue "},
    {"java/lang/String", " <init> compareTo indexOf equals "},
    {"java/lang/StringBuilder", BUILDER},
    {"java/lang/StringBuffer", BUILDER},
    {"java/lang/ref/Reference", " get "},
    {"java/lang/reflect/Method", " invoke "},
    {"java/math/BigInteger", " multiplyToLen implSquareToLen implMulAdd implMontgomeryMultiply "
                             "implMontgomerySquare "},
    {"java/nio/Buffer", " checkIndex "},
    {"java/util/Arrays", " copyOf copyOfRange equals "},
    {"sun/misc/Unsafe", " getAndAddInt getAndAddLong getAndSetInt getAndSetLong getAndSetObject "},
    {"sun/nio/cs/ISO_8859_1$Encoder", " encodeISOArray "},
    {"sun/security/provider/DigestBase", " implCompressMultiBlock0 "},
    {"sun/security/provider/SHA", " implCompress0 "},
    {"sun/security/provider/SHA2", " implCompress0 "},
    {"sun/security/provider/SHA5", " implCompress0 "},
    {"com/sun/crypto/provider/AESCrypt", " implEncryptBlock implDecryptBlock "},
    {"com/sun/crypto/provider/CipherBlockChaining", " implEncrypt implDecrypt "},
    {"com/sun/crypto/provider/GHASH", " processBlocks "},
    {"java/lang/invoke/MethodHandleImpl", " profileBoolean "},
};

bool intrinsics_of_jdk8(const char *holder, const char *method) {
    size_t length = strlen(method);
    for (size_t i = 0; length && i < sizeof intrinsics / sizeof *intrinsics; i++)
        if (strcmp(holder, intrinsics[i].holder) == 0)
            for (const char *at = intrinsics[i].methods; (at = strstr(at + 1, method));)
                if (at[-1] == ' ' && at[length] == ' ')
                    return true;
    return false;
}
