\ Starting, waking, listing and killing tasks, in families of each shape.

1 chan::new constant done
: signal ( -- )  0 done chan::send ;
: await ( -- )  done chan::recv drop ;
: reap ( task -- )  task::join 2drop ;

2000 trial: start-spinners  go 0 ?do ['] spin spawn loop ;
2000 trial: spinners-take-a-turn  0 ?do ['] spin spawn loop go settle ;
2000 trial: child-starts-spinners  go 1 [: 0 ?do ['] spin spawn loop signal ;] task::fork drop await ;
100 trial: large-child-starts-spinners
  400000 allocate throw 400000 1 fill
  go 1 [: 0 ?do ['] spin spawn loop signal ;] task::fork drop await ;
2000 trial: kill-spinners  0 ?do ['] spin spawn loop go task::kill_all settle ;
2000 trial: yielders  go 0 ?do [: 20 0 do task::yield loop signal ;] spawn loop await ;
5000 trial: start-sleepers  go sleepers ;
5000 trial: start-sleepers-with-handles  go 0 ?do 0 ['] nap task::fork drop loop settle ;
5000 trial: wake-sleepers
  go dup 0 ?do i 97 mod 1 [: sleep::us signal ;] task::fork bag::drop loop  0 ?do await loop ;
5000 trial: sleep-beside-sleepers  dup sleepers go 0 ?do 0 sleep::us settle loop ;
20000 trial: fork-and-join  go 0 ?do 0 ['] noop task::fork reap loop ;
5000 trial: fork-all-then-join  go dup 0 ?do 0 ['] noop task::fork swap loop 0 ?do reap loop ;
5000 trial: join-one-child
  0 ['] nap task::fork {: n child :}
  go n 0 ?do child 1 [: reap signal ;] task::fork bag::drop loop settle
  child task::kill  n 0 ?do await loop ;
50000 trial: fork-arguments  {: n :} go 20 0 do n 0 do i loop n ['] noop task::fork task::join throw 0 do drop loop loop ;
100000 trial: fork-data-space  here over allot swap 1 fill go 100 0 do 0 ['] noop task::fork reap loop ;
1000 trial: start-piped-children  go 0 ?do 0 ['] nap task::stdio 2drop loop settle ;

5000 trial: kill-sleepers-oldest-first  ['] nap kill-forwards ;
5000 trial: kill-sleepers-newest-first  ['] nap kill-backwards ;
5000 trial: kill-sleepers-scattered  ['] nap kill-scattered ;
5000 trial: kill-all  sleepers go task::kill_all settle ;
5000 trial: kill-wide-family  1 [: sleepers signal nap ;] task::fork await go task::kill settle ;
5000 trial: kill-small-families-in-a-crowd
  dup sleepers go 0 ?do 0 ['] nap task::fork dup task::kill reap loop ;

\ Each link starts the next, and then does `afterwards`.
defer afterwards  defer 'link
: link ( n -- )  ?dup if 1- 1 action-of 'link task::fork bag::drop afterwards else signal then ;
' link is 'link
: chain ( n xt -- task )  is afterwards  1 ['] link task::fork await ;

2000 trial: start-deep-family  go ['] nap chain drop ;
2000 trial: kill-deep-family  ['] nap chain go task::kill settle ;
2000 trial: kill-deep-family-from-the-tip
  dup ['] nap chain task::>id go  over + swap 0 ?do 1- dup kill loop drop settle ;
2000 trial: chain-that-ends  go ['] noop chain drop ;
600 trial: chain-of-orphans  go [: ['] nap spawn ;] chain drop ;
: relay ( n -- )  ?dup if 1- 1 action-of 'link task::fork reap ['] nap spawn then ;
600 trial: chain-of-orphans-from-the-tip  ['] relay is 'link  go 1 ['] relay task::fork reap ;

2000 trial: ps-of-wide-family  sleepers go 5 0 do ps loop ;
2000 trial: ps-of-deep-family  ['] nap chain drop go 5 0 do ps loop ;
2000 trial: ps-of-many-families  0 ?do [: ['] nap spawn nap ;] spawn loop settle settle go 5 0 do ps loop ;
2000 trial: mem-in-a-crowd  dup sleepers go 0 ?do mem::used drop loop ;

20000 trial: timeouts-met  go 0 ?do ['] noop 1000 task::timeout throw loop ;
2000 trial: timeouts-missed  go dup 0 ?do [: ['] nap 1 task::timeout drop signal ;] spawn loop 0 ?do await loop ;
: nest ( n -- )  ?dup if 1- action-of 'link 3600000 task::timeout throw else afterwards then ;
5000 trial: timeouts-nested  ['] nest is 'link  ['] noop is afterwards  go nest ;
variable turns
2000 trial: waits-inside-nested-timeouts
  dup turns !  ['] nest is 'link  [: turns @ 0 ?do settle loop ;] is afterwards  go nest ;
