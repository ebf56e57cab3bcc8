"""The modifiers of classes and members, as class files have them (JVMS 4.1, 4.6)."""

PUBLIC, PRIVATE, PROTECTED, STATIC, FINAL = 0x1, 0x2, 0x4, 0x8, 0x10
VARARGS, INTERFACE, ABSTRACT = 0x80, 0x200, 0x400
SYNTHETIC, ANNOTATION, ENUM = 0x1000, 0x2000, 0x4000
# A class file says these in attributes.
RECORD, DEPRECATED = 0x10000, 0x20000

ACCESS = PUBLIC | PRIVATE | PROTECTED
OF_KEYWORD = {
    **{"public": PUBLIC, "private": PRIVATE, "protected": PROTECTED},
    **{"static": STATIC, "final": FINAL, "abstract": ABSTRACT},
}
