/* C17 7.9: words for operators. */

#ifndef __SYSYC_ISO646_H
#define __SYSYC_ISO646_H

#define and &&
#define and_eq &=
#define bitand &
#define bitor |
#define compl ~
#define not !
#define not_eq !=
#define or ||
#define or_eq |=
#define xor ^
#define xor_eq ^=

#endif
