/* C17 7.23: functions that do not return. */

#ifndef __SYSYC_STDNORETURN_H
#define __SYSYC_STDNORETURN_H

#define noreturn _Noreturn

#endif
