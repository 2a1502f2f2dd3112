#version 450
#define SELF SELF + 1
#define PING PONG ping
#define PONG PING pong
SELF; PING; PONG;
#define CALL(f, x) f(x)
#define twice(x) CALL(twice, x)
#define succ(x) CALL(succ, x)
succ(twice(1)); twice(succ(1));
#define ID(x) x
#define OPEN ID(
ID; ID (ID)(1); OPEN 2); ID((a, b));
#define NONE() nothing
#define SPACED (x)
NONE() NONE( ) SPACED
ID(first
   second) third
#define REST(a, ...) [a|__VA_ARGS__]
REST(1) REST(1, 2, 3)
#define NEGATIVE -1
-NEGATIVE __LINE__ __FILE__ __VERSION__ GL_known GL_unknown
ID(
#ifdef ID
    chosen
#else
    other
#endif
)
