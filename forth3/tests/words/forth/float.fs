: ~ ( -- flag ) ( F: r1 r2 -- )  -1e-15 f~ ;
t{ 1e 1.e0 +10E-1 .1e1 -0e -> 1e 1e 1e 1e 0e fnegate }t
-13 throws" 1e1x"
t{ hex 1e decimal -> 30 }t
t{ 1e 2e 3e frot fover fswap fdup fdrop ftuck fnip -> 2e 3e 1e 1e }t
t{ 1e 2e f2dup f2drop 1 fpick fdepth -> 3 1e 2e 1e }t
-45 throws" 1e 1 fpick"
t{ 1e 2e f+  1e 2e f-  3e 2e f*  1e 4e f/  2e 10e f** -> 3e -1e 6e 0.25e 1024e }t
t{ -2e fabs  9e fsqrt  3e f2*  3e f2/  4e 1/f  7.5e 2e fmod -> 2e 3e 6e 1.5e .25e 1.5e }t
t{ -1.5e floor  -1.5e ftrunc  2.5e fround  3.5e fround -> -2e -1e 2e 4e }t
t{ 1e 2e fmin  1e 2e fmax  0e -0e fmin  2e 1e fmin  2e 1e fmax -> 1e 2e -0e 1e 2e }t

0e 0e f/ fconstant nan   1e 0e f/ fconstant inf
t{ nan nan f=  nan nan f<>  nan 1e f<  nan 1e f>=  nan 1e fmax fdup f= -> false true false false false }t
t{ 1e 2e f<  1e 1e f<=  1e 2e f>  1e inf f< -> true true false true }t
t{ -0e f0=  -0e f0<  1e f0<>  0e f0<=  1e f0>  -1e f0>= -> true false true true true false }t
t{ 0e -0e 0e f~  1e 1.05e 0.1e f~  100e 105e -0.1e f~  100e 105e 0.1e f~ -> false true true false }t

t{ -7 s>f  -1. d>f  4294967295. d>f  9007199254740993. d>f -> -7e -1e 4294967295e 9007199254740992e }t
t{ -2.9e f>s  1e10 f>d  -2147483648.5e f>s -> -2 10000000000. min-n }t
-11 throws" 3e9 f>s"
-11 throws" nan f>s"
-11 throws" 1e19 f>d"

t{ pi 6e f/ fsin 0.5e ~  pi 3e f/ fcos 0.5e ~  pi 4e f/ ftan 1e ~ -> true true true }t
t{ 1e fasin pi f2/ ~  -1e facos pi ~  1e fatan pi 4e f/ ~  0e -1e fatan2 pi ~ -> true true true true }t
t{ 0e fsincos -> 0e 1e }t
t{ 1e fexp 2.718281828459045e ~  2e fln 0.6931471805599453e ~  1000e flog 3e ~  2e falog 100e ~ -> true true true true }t
t{ 1e-20 fexpm1  1e-20 flnp1 -> 1e-20 1e-20 }t
t{ 1e fsinh 1.1752011936438014e ~  1e fcosh 1.5430806348152437e ~  1e ftanh 0.7615941559557649e ~ -> true true true }t
t{ 1e fsinh fasinh 1e ~  1e fcosh facosh 1e ~  1e ftanh fatanh 1e ~ -> true true true }t

1 c, fvariable x
t{ x 7 and  x f@  2e x f!  1e x f+!  x df@ -> 0 0e 3e }t
t{ 0.1e x sf!  x @  x sf@ -> $3dcccccd 0.100000001490116119384765625e }t
t{ 2 floats 1 float+ 1 faligned  2 sfloats 1 sfloat+ 1 sfaligned  2 dfloats 1 dfloat+ 1 dfaligned -> 16 9 8  8 5 4  16 9 8 }t
t{ 1 c, falign here 7 and  here 4e f, f@ -> 0 4e }t
1e fvalue speed  : faster  speed f2* to speed ;
t{ faster speed  5e to speed speed -> 2e 5e }t
: third  [ 1e 3e f/ ] fliteral ;
t{ third -> 1e 3e f/ }t
: under  f>r fnegate fr@ fr> ;
t{ 1e 2e under -> -1e 2e 2e }t
t{ 1 ffield: a sffield: b dffield: c  0 a 0 b 0 c -> 32 8 16 24 }t
: lose  fdrop 1e 2e 5 throw ;
t{ 7e ' lose catch fdepth fdrop -> 5 1 }t

t{ s" 1.5" >float  s" -2d2" >float  s" 1+1" >float  s"   " >float -> true true true true 1.5e -200e 10e 0e }t
t{ s" ." >float  s" e1" >float  s" 1 " >float  s" inf" >float -> false false false false }t
t{ s" 2.2250738585072011e-308" >float x f! x 2@ -> true $fffff -1 }t
t{ -0.009996e pad 3 represent  pad 3 s" 100" compare -> -1 true true 0 }t
t{ inf pad 4 represent nip nip  pad 4 s" inf " compare -> false 0 }t
