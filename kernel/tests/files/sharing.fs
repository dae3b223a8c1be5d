\ Tasks that use one file at once. Each word throws if anything is lost or torn.

0 value f
create workers 8 cells allot
create text 80000 allot

: check ( flag -- )  0= abort" lost or torn" ;
: fresh ( -- )  s" shared" r/w create-file throw to f ;
: rewind ( -- )  0. f reposition-file throw ;
: all? ( addr len char -- flag )  -rot bounds ?do  dup i c@ <> if drop false unloop exit then  loop  drop true ;

\ Runs xt ( i -- x ) in n tasks, and adds up their answers.
: together ( xt n -- sum )
    tuck 0 do  i 1 2 pick task::fork  workers i cells + !  loop  drop
    0 swap 0 do  workers i cells + @ task::join throw  1 = check  +  loop ;

\ Each opens the empty file, and writes a record of its own past the end.
0 value apart
: record ( i -- 0 )
    s" shared" r/w open-file throw {: n file :}
    text 4096 n 'a' + fill  n 1+ apart * 0 file reposition-file throw
    text 4096 file write-file throw  file close-file throw  0 ;
: records ( apart -- )
    to apart  fresh  ['] record 3 together drop
    3 0 do
        i 1+ apart * 0 f reposition-file throw  text 4096 f read-file throw
        dup 4096 = check  text swap i 'a' + all? check
    loop  f close-file throw ;

\ Four write lines of one letter each to the id that they inherit, and then four read them.
0 value len  0 value turns
: writer ( i -- 0 )  text len rot 'a' + fill  turns 0 do  text len f write-line throw  loop  0 ;
: reader ( i -- lines )
    drop 0 begin  text len 1+ f read-line throw  while
        dup len = check  text swap text c@ all? check  1+
    repeat drop ;
: lines ( len turns -- )
    to turns to len  fresh  ['] writer 4 together drop
    rewind  0 reader 4 turns * = check
    rewind  ['] reader 4 together 4 turns * = check  f close-file throw ;

\ The same with write-file and read-file.
: putter ( i -- 0 )  text len rot 'a' + fill  turns 0 do  text len f write-file throw  loop  0 ;
: getter ( i -- pieces )
    drop 0 begin  text len f read-file throw ?dup  while
        dup len = check  text swap text c@ all? check  1+
    repeat ;
: pieces ( len turns -- )
    to turns to len  fresh  ['] putter 4 together drop
    rewind  ['] getter 4 together 4 turns * = check  f close-file throw ;

\ Each writes its own block to a file that is not there yet.
: blocker ( i -- 0 )  dup 3 * 1+ buffer 1024 rot 'a' + fill  update flush  0 ;
: own-blocks ( -- )
    ['] blocker 6 together drop
    6 0 do  i 3 * 1+ block 1024 i 'a' + all? check  loop
    empty-buffers  s" blocks.fb" delete-file throw ;

\ Two ids take turns to add to the end, and never flush.
: append ( file -- )  >r  r@ file-size throw r@ reposition-file throw  s" one" r> write-line throw ;
: appends ( -- )
    fresh  s" shared" r/w open-file throw  10 0 do  f append  dup append  loop
    close-file throw  f file-size throw d>s 80 = check  f close-file throw ;

: everything ( -- )
    4096 records  5000 records  300000 records
    10 300 lines  300 40 lines  4095 5 lines  32768 2 lines  70000 2 lines
    100 100 pieces  70000 2 pieces  own-blocks  appends ;
