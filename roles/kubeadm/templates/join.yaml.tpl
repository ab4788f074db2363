{{ _join_document|yamlencode }}
