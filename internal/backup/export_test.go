package backup

var RestoreAsItWas = (*File).restoreAsItWas
