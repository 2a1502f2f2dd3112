#define JOIN(a, b) a ## b
#define EXPAND_JOIN(a, b) JOIN(a, b)
#define JOIN3(a, b, c) a##b##c
#define N 4
#define vec4 pasted_then_expanded
JOIN(vec, N) EXPAND_JOIN(vec, N) JOIN(a b, c d) JOIN(<, <=) JOIN(image, 2D) JOIN(1.0, f)
JOIN3(a, , c) JOIN3(, , c) JOIN3(a, , ) [JOIN3(, , )]
JOIN(v., x)
#define QUOTE(x) #x
#define EXPAND_QUOTE(x) QUOTE(x)
QUOTE(N) EXPAND_QUOTE(N) QUOTE(  a  +b /* c */ "d\n" ) QUOTE()
outside ## a_macro
