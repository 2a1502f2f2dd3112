#version 310 es
#version 450
#defin X
#define GL_MINE 1
#undef __LINE__
#define 1
#define F(a, a) a
#define G(a) #b
#define H ## a
#define I a ##
#define SAME a  + /* spacing is free */ b
#define SAME a + b
#define SAME a+b
#define PAIR(a, b)
PAIR(1)
#if UNDEFINED
#elif 1.5
#elif 1 / 0
#elif (1
#elif 1 1
#else text
#else
#endif
#endif
#extension GL_known : maybe
#extension GL_known
#line -1
#warning "look" here
#error stop   here
#ifdef SAME
PAIR(1,
