#define TWO 2
#define HAS_TWO defined(TWO)
#if 1 + TWO * 3 == 7 && (1 << 4 | 1) == 0x11 && 010 == 8 && -7 / 2 == -3 && ~0 == -1 && !UNDEFINED
arithmetic
#endif
#if -1 > 0u && (0 ? 1 / 0 : 1) && (1 || 1 / 0) && HAS_TWO && defined GL_known
as_in_c
#endif
#if 0
  #if 1 / 0
  #else
  #unknown 'text "/*"
  #endif
  /*
#else
  */ not_first #else
  // continued \
#else
/* a comment may come first */ #elif TWO == 2
second
#elif 1 / 0
#else
#endif
#undef TWO
#ifndef TWO
undefined
#endif
