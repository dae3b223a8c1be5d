\ Open files, included files and blocks.
: put ( addr len file -- ) write-line throw ;
s" inner.fs" w/o create-file throw value out
s" variable turns  1 turns +!  : inner 3 0 do i . loop ;" out put
s" save-input 1 turns +! turns ?" out put
s" :noname turns @ 3 < if restore-input . then ; execute" out put
s" inner" out put  out close-file throw
s" notes" r/w create-file throw dup . value notes
: lines 4 0 do i 0 <# #s s" line " holds #> notes put loop ;  lines
: load-it s" inner.fs" included ;  ' load-it catch .  require inner.fs
0. notes reposition-file throw
: show begin pad 80 notes read-line throw while pad swap type repeat drop ;  show
s" last" notes put  notes close-file throw  s" notes" s" kept" rename-file throw  s" kept" slurp-file type
1 buffer dup 1024 blank s" 6 dup * . blk ?" rot swap move update  1 load  flush  1 block 5 type cr
