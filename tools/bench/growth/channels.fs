\ Messages, those who wait for them, and handles.

1 chan::new constant line
1 chan::new constant done
: signal ( -- )  0 done chan::send ;
: await ( n -- )  0 ?do done chan::recv drop loop ;
: receiver ( -- )  line chan::recv drop ;
: sender ( -- )  0 line chan::send ;
: selector ( -- )  done line 2 chan::select drop ;
: channel ( -- chan )  1 chan::new ;

100000 trial: fill-and-drain
  dup chan::new {: n c :} go  n 0 ?do i c chan::send loop  n 0 ?do c chan::recv i = check loop ;
50000 trial: fill-and-drain-strings
  dup chan::new {: n c :} go
  n 0 ?do s" message" c chan::send_bytes loop  n 0 ?do pad 80 c chan::recv_bytes drop loop ;
5000 trial: long-message
  dup allocate throw {: n at :} go 2000 0 do at n line chan::send_bytes  at n line chan::recv_bytes drop loop ;
20000 trial: round-trips  [: begin receiver signal again ;] spawn go 0 ?do sender 1 await loop ;

5000 trial: serve-receivers  go dup ['] receiver children drop 0 ?do sender loop settle ;
5000 trial: serve-senders  go dup ['] sender children drop 0 ?do receiver loop settle ;
2000 trial: serve-selectors  go dup [: done line 2 chan::recv_any 2drop ;] children drop 0 ?do sender loop settle ;
2000 trial: serve-receivers-with-deadlines
  go dup [: ['] receiver 3600000 task::timeout throw ;] children drop 0 ?do sender loop settle ;
5000 trial: close-on-receivers  [: line chan::next drop ;] children drop go line chan::close settle ;
1000 trial: contend-for-a-lock
  go dup [: 5 0 do receiver settle sender loop signal ;] children drop sender await ;

5000 trial: kill-receivers-oldest-first  ['] receiver kill-forwards ;
5000 trial: kill-receivers-newest-first  ['] receiver kill-backwards ;
5000 trial: kill-receivers-scattered  ['] receiver kill-scattered ;
5000 trial: kill-senders-oldest-first  sender ['] sender kill-forwards ;
5000 trial: kill-senders-newest-first  sender ['] sender kill-backwards ;
5000 trial: kill-senders-scattered  sender ['] sender kill-scattered ;
5000 trial: kill-selectors-oldest-first  ['] selector kill-forwards ;
5000 trial: kill-selectors-newest-first  ['] selector kill-backwards ;
5000 trial: kill-selectors-scattered  ['] selector kill-scattered ;

: select-all ( -- )  ['] noop forwards line #items 1+ chan::recv_any 2drop ;
400 trial: select-among-many
  ['] channel collect  [: begin settle sender again ;] spawn go 100 0 do select-all loop ;
400 trial: select-one-many-times
  ['] done collect  [: begin settle sender again ;] spawn go 100 0 do select-all loop ;

20000 trial: make-channels  go ['] channel collect ;
20000 trial: use-many-handles  ['] channel collect go [: chan::count drop ;] scattered ;
20000 trial: drop-handles-oldest-first  ['] channel collect go ['] bag::drop forwards ;
20000 trial: drop-handles-newest-first  ['] channel collect go ['] bag::drop backwards ;
20000 trial: drop-handles-scattered  ['] channel collect go ['] bag::drop scattered ;
20000 trial: replace-handles  ['] channel collect go [: bag::drop channel drop ;] scattered ;
5000 trial: list-handles  ['] channel collect go bag ;
: channels ( n -- )  0 ?do channel drop loop ;
5000 trial: forks-that-hold-many-handles  dup channels go sleepers ;
2000 trial: forks-that-add-to-many-handles  dup channels go [: channel drop nap ;] children drop ;
2000 trial: forks-that-end-with-many-handles  dup channels go 0 ?do 0 ['] noop task::fork task::join 2drop loop ;

0 value shared
: port ( i -- handle )  100 + 16 sermux::open_port ;
25 trial: open-and-close-ports
  {: n :} go 200 0 do n 0 do i port loop  n 0 do sermux::close loop loop ;
20000 trial: write-to-a-port  0 port {: n p :} go n 0 ?do s" message" p sermux::write loop ;
10000 trial: send-printed-text  0 port {: n p :} go n 0 ?do i . p sermux::write_outbuf loop ;
2000 trial: kill-port-readers  0 port to shared [: pad 1 shared sermux::read ;] kill-scattered ;
