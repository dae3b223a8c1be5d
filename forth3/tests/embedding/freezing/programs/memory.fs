\ The heap, and words that do a long job in pieces.
: take ( n -- addr ) allocate throw dup . ;
24 take 24 take 3000 take 24 take  rot free throw  swap free throw
24 take drop  700 take drop  5000 resize throw dup .  free throw  24 take drop
s" tea" s" drink" replaces  s" green %drink%" pad 80 substitute . type
create big 70000 allot
: long  big 70000 [char] a fill  big big 1+ 40000 move  big 35000 big 35000 + 35000 compare .
  [char] b big 69000 + c!  big 70000 s" ab" search . . drop  big 5000 type  9 spaces
  40000 allocate throw  80000 resize throw .  200000 allot  9 here 4 - !  here 4 - ?  cr ;
long
