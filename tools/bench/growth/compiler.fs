\ The length and the depth of one definition, and of one line.

: run ( -- )  go written evaluate ;
: repeatedly ( times -- )  go written rot 0 do 2dup evaluate loop 2drop ;
: body ( n addr len -- )  s" : x " +text +times s" ; " +text ;
: nested {: n open #open close #close -- :}
  s" : x " +text  n open #open +times  n close #close +times  s" ; " +text ;

3000 trial: straight-line  s" dup * 7 + 3 / " body  s" 1 x drop" +text run ;
5000 trial: literals  s" 1 " body run ;
5000 trial: float-literals  s" 1e " body run ;
5000 trial: string-literals  s\" s\" text\" 2drop " body run ;
5000 trial: calls  s" depth drop " body run ;
5000 trial: branches  s" dup if 1+ then " body run ;
2000 trial: loops  s" 2 0 do i + loop " body run ;
5000 trial: exits  s" dup if exit then " body run ;
2000 trial: quotations  s" [: 1 ;] drop " body run ;
2000 trial: leaves  s" : x 2 0 do " +text  s" dup if leave then " +times  s" loop ; " +text run ;
2000 trial: case-arms  s" : x case " +text  s"  " s"  of 1 endof" +each  s"  endcase ; " +text run ;

5000 trial: nested-ifs  s" dup if " s" then " nested run ;
2000 trial: nested-elses  s" dup if 1+ else " s" then " nested run ;
2000 trial: nested-begins  s" begin 1+ " s" dup until " nested run ;
2000 trial: nested-whiles  s" begin dup while " s" repeat " nested run ;
1000 trial: nested-dos  s" 1 0 do " s" loop " nested run ;
1000 trial: nested-cases  s" dup case 1 of " s" endof endcase " nested run ;
5000 trial: return-stack-items  s" dup >r " s" r> + " nested run ;
20000 trial: nested-conditional-text  dup s" 0 [if] " +times s" [then] " +times run ;
25 trial: nested-evaluate
  s\" : x ?dup if 1- s\" x\" evaluate then ;" evaluate
  s"  " rot numbered +text s"  x" +text 1000 repeatedly ;

25 trial: locals
  s" : x {: " +text  dup s" a" s"  " +each  s" :} " +text  s" a" s"  drop " +each  s" ; " +text
  200 repeatedly ;
5000 trial: uses-of-a-local  s" : x {: a :} " +text  s" a 1+ to a " +times  s" ; " +text run ;

60 trial: busy-long-word  s" dup * 7 + 3 / " body  s" : y 1 30000 0 do x loop drop ; y" +text run ;
50000 trial: long-line  s" 1 drop " +times run ;
100000 trial: long-comment  s" ( " +text  s" comment " +times  s" )" +text 10 repeatedly ;
2000 trial: see-long-word  s" dup if 1+ then " body written evaluate  s" see x" +text run ;
5000 trial: long-formula  s\" formula\" 1" +text  s" +1" +times  s\" \" fdrop" +text run ;
5000 trial: nested-formula  s\" formula\" " +text  dup s" (" +times s" 1" +text s" )" +times  s\" \" fdrop" +text run ;
