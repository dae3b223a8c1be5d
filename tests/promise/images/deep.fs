\ The images in this folder were frozen inside `spin`. None of these files may ever change.
: row create cells allot does> swap cells + ;  4 row table  7 2 table !
5 value five  2e fconstant two  1 2 2constant pair  defer act  synonym plus +  ' d+ is act
begin-structure point field: x field: y end-structure
vocabulary mine  also mine definitions
24 allocate throw constant small  3000 allocate throw constant large  11 small !
s" tea" s" drink" replaces  s" /dev/null" r/w open-file drop constant sink
marker undo
: spin ( -- n ) 0 100000 0 do i + loop ;
: scaled {: n f: r :} 2 0 do i 0= if spin . then r n s>f f* to r loop r f. ;
: spill 0 begin dup >r 1+ dup 3 = until 3 1.5e scaled begin 1- r> . dup 0= until drop ;
: risky 1e 2. spill d. f. true abort" caught" ;
: nested s" ' risky catch ." evaluate ;
: half {: a :} a 0 do i 1 = if
  [: [ nested ] 2 * ;] i swap execute . then loop ;
3 half  2 table ?  five 1 plus .  two f.  pair . .  1. 2. act d.  point .  small ?
24 allocate throw small - .  large free .  s" green %drink%" pad 80 substitute . type cr
see spin  undo  [defined] spin .  order
