\ Printing, from one task and from many.

1 chan::new constant done

20000 trial: lines  go 0 ?do ." line " i . cr loop ;
100000 trial: one-long-line  go 0 ?do [char] x emit loop ;
200000 trial: one-long-string  dup allocate throw swap 2dup blank go type ;
200000 trial: many-spaces  go spaces ;
10000 trial: dump-memory  dup allocate throw swap go dump ;
1000 trial: many-printers  go dup [: 100 spaces cr 0 done chan::send ;] children drop 0 ?do done chan::recv drop loop ;
100000 trial: from-a-piped-child
  go 1 ['] spaces task::stdio nip begin pad 80 2 pick stdio::read 0= until drop ;
20000 trial: to-a-piped-child
  go dup 1 [: 0 ?do key drop loop ;] task::stdio
  rot 0 ?do s" x" 2 pick stdio::write loop drop task::join throw drop ;
0 value pipe
2000 trial: kill-pipe-readers  0 ['] nap task::stdio nip to pipe  [: pad 1 pipe stdio::read ;] kill-scattered ;
