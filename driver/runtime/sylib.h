/* What gcc and clang must see before a SysY program, to compile it as C or C++. */

#ifdef __cplusplus
/* Keywords that SysY programs are apt to use as names. */
#define class class_
#define delete delete_
#define new new_
#define operator operator_
#define private private_
#define public public_
#define template template_
#define this this_
#define try try_
extern "C" {
#endif

int getint(void);
int getch(void);
float getfloat(void);
/* The array functions take an array of any rank. */
int getarray(void *array);
int getfarray(void *array);
void putint(int value);
void putch(int value);
void putfloat(float value);
void putarray(int count, const void *array);
void putfarray(int count, const void *array);
void putf(const char *format, ...);
void _sysy_starttime(int line);
void _sysy_stoptime(int line);
#ifdef SYSY_READ_WRITE
int read(void);
void write(int value);
#endif

#ifdef __cplusplus
}
#endif

#define starttime() _sysy_starttime(__LINE__)
#define stoptime() _sysy_stoptime(__LINE__)
